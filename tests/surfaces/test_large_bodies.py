"""Bodies within the limit on bytes, sent to real servers that may take 1 GB of memory."""

import base64
import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sync_hermes.api.operation import PREFIX
from sync_hermes.core import json_limits, request_bodies
from sync_hermes.core.errors import TooLarge
from tests.support.a2a import Agent, new_home
from tests.support.large_bodies import (
    MB,
    OTHERS,
    REFUSED_UNPARSED,
    Capped,
    array,
    as_json,
    capped,
    files,
    row,
)
from tests.support.processes import running, wait_for

LARGEST_BODY = 64 << 20


@pytest.fixture
def service(sqlite_site):
    with capped(sqlite_site) as one:
        yield one
        assert one.call(one.agent, "GET", "/profile", None).status_code == 200
        assert one.megabytes("VmHWM") < 1_000


def check(service, name):
    send, status, words = (REFUSED_UNPARSED | OTHERS)[name]
    reply = send(service)
    assert (reply.status_code, words in reply.text) == (status, True), (name, reply.text[:500])


def test_a_body_of_too_many_values_is_refused_in_little_more_than_its_size(service):
    at_rest = service.megabytes("VmHWM")
    for name in REFUSED_UNPARSED:
        check(service, name)
        assert (service.megabytes("VmHWM") - at_rest) * MB < 3 * LARGEST_BODY, name


def test_many_bodies_at_once_are_all_answered_and_so_are_small_calls(service, sqlite_site):
    skill = b'{"files":%b}' % array(b"{}", 20 * MB)
    rows = b'{"team":"own","choices":%b}' % array(row(rationale="€" + "a" * 30_000), 2_000)
    people = [sqlite_site.key("ada", True)]
    for person in ("bo", "cy"):
        sqlite_site.agent(person)
        people.append(sqlite_site.key(person, True))

    with ThreadPoolExecutor(18) as pool:
        skills = [pool.submit(service.call, key, "PUT", "/skills/a", skill) for key in people * 4]
        imports = [pool.submit(service.call, key, "POST", "/choices", rows) for key in people * 2]
        small = service.skill(files("Be brief.", 1))

    assert small.status_code == 200
    assert {one.result().status_code for one in skills} == {413}
    assert {one.result().status_code for one in imports} == {422}


def test_a_capture_of_countless_sentences_ends_with_its_cause(service):
    started = service.capture(transcript=("Ada: 😀 " + "a. " * 60 + "\n") * 10_000).json()

    def error():
        path = f"/team/crew/captures/{started['id']}"
        return service.call(service.human, "GET", path, None).json()["error"]

    assert "100,000 sentences" in wait_for(error)


def test_refused_bodies_do_not_pile_up(service):
    at_rest, body = service.megabytes("VmHWM"), as_json({"files": "😀" + "a" * MB})

    assert {service.skill(body).status_code for _ in range(100)} == {422}
    assert service.megabytes("VmHWM") - at_rest < 100


def test_the_orchestrator_takes_many_bodies_at_once(sqlite_site, tmp_path):
    site, home = sqlite_site.beside(rate_limit=0), tmp_path / "orchestrator"
    site.agent("ada")
    key = site.key("ada")
    new_home(site, home)
    crowded = array(b'{"":{}}', 650_000)
    wide = as_json(
        {"jsonrpc": "2.0", "id": 1, "method": "No", "params": {"a": "😀" + "a" * 5 * MB}}
    )

    with running("orchestrator", "serve", "--home", home, env={}) as server:
        orchestrator = Capped(server)

        def send(body):
            headers = {"Authorization": f"Bearer {key}", "A2A-Version": "1.0"}
            return orchestrator.http.post("/", content=body, headers=headers)

        # This waits for the model to load.
        Agent(server.url, key).send("What is the weather like?")
        at_rest = orchestrator.reset_peak()
        with orchestrator.http, ThreadPoolExecutor(40) as pool:
            replies = list(pool.map(send, [crowded, wide] * 20))

        assert {reply.status_code for reply in replies[::2]} == {413}
        assert {reply.json()["error"]["code"] for reply in replies[1::2]} == {-32601}
        assert orchestrator.megabytes("VmHWM") - at_rest < 150
        assert server.status("/readyz") == 200


def test_the_largest_import_passes_and_then_no_body_that_would_grow_stops_the_service(service):
    chance, options = random.Random(1), ["Agree", "Disagree", "Pass"]
    rows = [
        {
            "person": f"p{n % 200}",
            "scenario": f"s{n // 200}",
            "question": f"Shall we adopt proposal {n // 200}?",
            "options": options,
            "choice": chance.choice(options),
            "decided_at": "2024-03-05T14:30:00Z",
        }
        for n in range(100_000)
    ]

    assert service.choices(as_json(rows)).json()["added"] == 100_000
    for name in OTHERS:  # Now with the model loaded, and with what the import left behind.
        check(service, name)


def test_the_largest_skill_passes_and_can_be_proposed_anew_with_its_whole_diff(service):
    def skill(word):
        line = f'{{"{word}": [1, 2, {{}}], "é": "\\\\"}}'.ljust(62) + "\n"
        texts = {f"notes/{n}.md": line * 163 for n in range(1_998)}
        logo = base64.b64encode(bytes(range(256)) * 400).decode()
        return {"files": texts | {"SKILL.md": "😀"}, "binary": {"logo.png": logo}}

    assert service.skill(as_json(skill("old"))).json()["status"] == "applied"
    proposed = service.skill(json.dumps(skill("new") | {"propose": True})).json()

    path = f"/skills/big/proposals/{proposed['proposal']}"
    diff = service.call(service.human, "GET", path, None).json()["diff"]
    assert diff.count('\n+{"new"') == diff.count('\n-{"old"') == 1_998 * 163


def test_a_change_that_cannot_be_shown_whole_is_not_proposed(service):
    reply = service.skill(as_json({"files": {"SKILL.md": "\x7f" * 10 * MB}, "propose": True}))

    assert (reply.status_code, "too long to show" in reply.text) == (413, True)


def test_a_stalled_sender_holds_up_only_their_own_large_bodies(sqlite_site, monkeypatch):
    monkeypatch.setattr(request_bodies, "_WAIT_SECONDS", 0.2)
    ada, bo = sqlite_site.member("ada"), sqlite_site.member("bo")
    large = files("a line\n" * 700_000, 1)
    head = (
        f"PUT {PREFIX}/skills/a HTTP/1.1\r\nHost: x\r\nContent-Length: {LARGEST_BODY}\r\n"
        f"Authorization: {ada.headers['Authorization']}\r\n\r\n"
    )
    with socket.create_connection((ada.base_url.host, ada.base_url.port)) as stalled:
        stalled.sendall(head.encode() + b" " * 40 * MB)  # More than the sockets can hold unread.

        refused = ada.put("/skills/b", content=large)
        assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
        assert ada.put("/skills/b", content=files("Be brief.", 1)).status_code == 200
        assert bo.put("/skills/b", content=large).status_code == 200

    monkeypatch.undo()
    assert ada.put("/skills/b", content=large).status_code == 200


def test_a_body_that_stops_coming_is_refused(sqlite_site, monkeypatch):
    monkeypatch.setattr(request_bodies, "_GRACE_SECONDS", 1)
    ada = sqlite_site.member("ada")
    head = (
        f"PUT {PREFIX}/skills/a HTTP/1.1\r\nHost: x\r\nContent-Length: {MB}\r\n"
        f"Authorization: {ada.headers['Authorization']}\r\n\r\n"
    )
    with socket.create_connection((ada.base_url.host, ada.base_url.port), 60) as stalled:
        stalled.sendall(head.encode() + b" " * 200_000)

        assert stalled.recv(12) == b"HTTP/1.1 422"


def values_in(value):
    inside = value.values() if isinstance(value, dict) else value if type(value) is list else ()
    return 1 + sum(map(values_in, inside))


TEXTS = st.text('"\\,[]{}é ', max_size=6)
DOCUMENTS = st.recursive(st.none() | TEXTS, lambda v: st.lists(v) | st.dictionaries(TEXTS, v))


@given(DOCUMENTS, st.integers(0, 60))
def test_values_are_counted_whatever_their_texts_hold_and_wherever_a_part_ends(document, shift):
    padding = "a" * (json_limits._PART - 5 - shift)
    text = json.dumps([padding, document], indent=shift % 2 or None).encode()
    count = values_in(document) + 2

    # An empty array or object that is split across two chunks is counted as holding one value.
    assert json_limits.checked_count(text, count + 1) in (count, count + 1)
    with pytest.raises(TooLarge):
        json_limits.checked_count(text, count - 1)
