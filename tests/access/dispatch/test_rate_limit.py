from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2

from sync_hermes.api.operation import PREFIX
from tests.support.site import server_process


def test_a_key_gets_its_calls_and_then_the_time_to_wait(site):
    limited = site.beside(rate_limit=3)
    member, colleague = limited.member("member"), limited.member("colleague")

    responses = [member.get(path) for path in ("/profile", "/me", "/choices", "/profile", "/me")]

    assert [response.status_code for response in responses] == [200, 200, 200, 429, 429]
    assert 1 <= int(responses[-1].headers["retry-after"]) <= 60
    assert len(site.audit(outcome="rate_limited")) == 1
    assert colleague.get("/profile").status_code == 200
    limited.clock.advance(61)
    assert member.get("/profile").status_code == 200


def test_refused_calls_count_too(site):
    member = site.beside(rate_limit=2).member("member")

    statuses = [member.post("/feedback", json={}).status_code for _ in range(3)]

    assert statuses == [422, 422, 429]


def test_zero_is_no_limit(sqlite_site):
    member = sqlite_site.beside(rate_limit=0).member("member")

    assert {member.get("/profile").status_code for _ in range(650)} == {200}


def test_the_limit_holds_across_worker_processes(site):
    site.member("member")
    headers = {"Authorization": f"Bearer {site.key('member')}"}
    env = site.environment() | {"SYNC_RATE_LIMIT": "25"}

    with (
        server_process("serve", "--workers", "2", env=env) as (_, first),
        server_process("serve", env=env) as (_, second),
        ThreadPoolExecutor(8) as pool,
    ):
        urls = [f"{url}{PREFIX}/profile" for url in (first, second)] * 30
        responses = pool.map(lambda url: httpx2.get(url, headers=headers, timeout=60), urls)
        statuses = Counter(response.status_code for response in responses)

    assert statuses == {200: 25, 429: 35}
    assert len(site.audit(operation="get_profile", outcome="ok")) == 25
