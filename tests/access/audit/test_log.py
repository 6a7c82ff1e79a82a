from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.operation import PREFIX
from sync_hermes.core.errors import Unavailable
from tests.support.samples import CAUTIOUS, row, rows_of
from tests.support.site import call_tool, server_process

# The log refuses each row when it is written, or (PostgreSQL) only when it is committed.
BREAK_SQLITE = [
    "CREATE TRIGGER broken BEFORE INSERT ON audit_log BEGIN SELECT RAISE(ABORT, 'disk full'); END"
]
BREAK_POSTGRESQL = [
    "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'disk full'; END$$",
    "CREATE CONSTRAINT TRIGGER broken AFTER INSERT ON audit_log INITIALLY DEFERRED"
    " FOR EACH ROW EXECUTE FUNCTION refuse()",
]


def test_with_the_log_unwritable_nothing_is_answered_and_nothing_is_written(site):
    site.record(rows_of("member", CAUTIOUS))
    member, key = site.member("member"), site.key("member")
    on_postgresql = bool(site.settings.database_url)
    for statement in BREAK_POSTGRESQL if on_postgresql else BREAK_SQLITE:
        site.sql(statement)

    responses = [
        member.get("/profile"),
        member.get("/profile", params={"situation": "a risky plan"}),
        member.get("/recent-decisions"),
        member.post("/choices", json={"team": "crew", "choices": [row(scenario="new")]}),
    ]
    tool = call_tool(site.url, key, "sync_get_profile")

    assert [response.status_code for response in responses] == [503] * 4
    assert not any("risk" in r.text or "disk full" in r.text for r in responses)
    assert tool.is_error
    assert tool.structured_content is None
    with pytest.raises(Unavailable) as refusal:
        site.profile("member")
    assert "disk full" in refusal.value.__notes__[0]

    site.sql("DROP TRIGGER broken" + " ON audit_log" * on_postgresql)
    assert member.get("/profile").json()["choices_count"] == len(CAUTIOUS)


def test_every_answered_read_is_in_the_log_after_the_server_is_killed(site):
    site.member("member")
    headers = {"Authorization": f"Bearer {site.key('member')}"}
    answered = []

    def read_until_it_dies(process, url):
        with httpx2.Client(headers=headers) as http, pytest.raises(httpx2.TransportError):  # noqa: PT012
            for _ in range(2_000):
                answered.append(http.get(f"{url}{PREFIX}/profile").json()["read_id"])
                if len(answered) >= 200:
                    process.kill()

    with server_process("serve", env=site.environment()) as running, ThreadPoolExecutor(8) as pool:
        for reader in [pool.submit(read_until_it_dies, *running) for _ in range(8)]:
            reader.result()

    assert len(set(answered)) == len(answered) >= 200
    assert set(answered) <= {entry.id for entry in site.audit(limit=1_000)}


def test_a_row_names_who_did_what_to_whom_and_holds_no_personal_text(site):
    site.record(rows_of("Zanzibar", CAUTIOUS))
    site.service.jobs.run_due()
    agent = site.member("Zanzibar", human=False)

    read = agent.get("/profile", params={"situation": "Leave my job?"}).json()
    agent.post("/choices", json={"team": "crew", "choices": [row("Zanzibar")]})

    denied, allowed = site.audit(limit=2)
    assert (denied.operation, denied.outcome) == ("record_choices", "forbidden")
    assert (allowed.id, allowed.caller, allowed.target) == (read["read_id"], "Zanzibar", "Zanzibar")
    assert (allowed.caller_kind, allowed.surface, allowed.outcome) == ("agent", "rest", "ok")
    assert site.audit(operation="record_choices", outcome="ok")[0].caller == "operator"
    assert "Zanzibar" not in str(site.sql("SELECT * FROM audit_log"))
    assert "Leave my job" not in site.dump()


def test_people_read_their_own_entries_and_admins_their_teams(site):
    member, admin = site.member("member"), site.member("admin", "admin")
    member.get("/profile")
    member.get("/team/crew/members")
    admin.get("/profile")

    def seen_by(client):
        entries = client.get("/audit").json()["entries"]
        return {(e["caller"], e["operation"]) for e in entries if e["caller"] != "operator"}

    assert seen_by(member) == {("member", "get_profile"), ("member", "list_members")}
    assert seen_by(admin) == {("admin", "get_profile"), ("member", "list_members")}


def test_a_refused_read_shows_to_its_target_and_tells_its_caller_nothing(site):
    prying, target = site.member("prying"), site.member("target", team="elsewhere")

    prying.get("/profile", params={"person": "target"})

    def refusal_seen_by(client):
        [entry] = client.get("/audit", params={"outcome": "not_found"}).json()["entries"]
        return entry["caller"], entry["target"]

    assert refusal_seen_by(target) == ("prying", "target")
    assert refusal_seen_by(prying) == ("prying", None)


def test_pages_cover_the_log_once(site):
    site.member("member")
    reads = [site.profile("member").read_id for _ in range(5)]

    seen, before = [], None
    for _ in range(3):
        page = site.operator.call(LIST_AUDIT, operation="get_profile", limit=2, before=before)
        seen += [entry.id for entry in page.entries]
        before = page.next

    assert (seen, before) == (reads[::-1], None)
