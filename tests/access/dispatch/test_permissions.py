"""Every operation, as every kind of caller, on every surface. See `matrix/expected.py`."""

from contextlib import nullcontext
from itertools import product

import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.readings import START_READING, SUBMIT_READING
from sync_hermes.api.registry import A2A_SKILLS, OPERATIONS
from sync_hermes.app.wiring import handlers
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.work.ledger.runner import JobRunner
from tests.access.dispatch.matrix.checking import faults_of
from tests.access.dispatch.matrix.expected import ADMINS, ENTRIES, RELAYED, UNROUTED
from tests.access.dispatch.matrix.fixtures import Fixtures, with_key
from tests.access.dispatch.matrix.surfaces import SURFACES, Mcp, Rest, send
from tests.support.a2a import Agent, message, new_home, orchestrator, state_of
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.site import call_tool

ROUTED = [operation for operation in OPERATIONS if operation.route]
on_sqlite = pytest.mark.parametrize("any_settings", ["sqlite"], indirect=True)


@pytest.fixture
def fixtures(site, monkeypatch):
    """No job runs, so whatever changes in the store or its log is a call's doing."""
    monkeypatch.setattr(JobRunner, "in_background", lambda _: nullcontext())
    return Fixtures(site)


def test_every_operation_has_a_handler_and_an_expectation(sqlite_site):
    handled = [handler.operation.name for handler in handlers(sqlite_site.settings, Embedder())]
    names = {operation.name for operation in OPERATIONS}

    assert sorted(handled) == sorted(names)
    assert {entry.operation for entry in ENTRIES} == names
    assert {e.operation for e in ENTRIES if e.keys not in UNROUTED} == {op.name for op in ROUTED}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("any_settings", "surface_of"),
    [*(("sqlite", surface) for surface in SURFACES), ("postgresql", Rest)],
    indirect=["any_settings"],
)
def test_each_caller_gets_what_is_expected_and_is_audited(fixtures, surface_of):
    surface = surface_of(fixtures.site)

    faults = [fault for entry in ENTRIES for fault in faults_of(entry, fixtures, surface)]

    assert not faults, "\n".join(faults)


@on_sqlite
def test_a_key_is_shown_only_the_tools_that_it_may_call(fixtures):
    mcp = Mcp(fixtures.site)
    anonymous, *holders = fixtures.callers

    assert mcp.tools(anonymous) == 401
    for caller in holders:
        runs_a_team = caller.person in ("stranger", "outsider", "admin", "owner")
        tools = {
            f"sync_{e.operation}"
            for e in ENTRIES
            if e.tool and caller.kind in e.keys and (runs_a_team or e.statuses is not ADMINS)
        }
        assert mcp.tools(caller) == tools, str(caller)


@on_sqlite
@pytest.mark.slow
def test_over_a2a_each_caller_gets_what_they_would_get_directly(fixtures, tmp_path):
    skills = {operation.name: skill for skill, operation in A2A_SKILLS.items()}
    entries = [entry for entry in ENTRIES if entry.operation in skills]
    assert {entry.operation for entry in entries} == skills.keys()

    with orchestrator(new_home(fixtures.site, tmp_path / "orchestrator")) as url:
        for entry, caller in product(entries, fixtures.callers[1:]):
            call = {"skill": skills[entry.operation], "args": fixtures.arguments_of(entry)}
            sent = {
                "message": message({"data": call}),
                "configuration": {"returnImmediately": True},
            }
            reply = Agent(url, caller.key).post("SendMessage", sent)

            if caller.tenant == "other":  # The orchestrator is not theirs.
                assert reply.status_code == 401
                continue
            task = reply.json()["result"].get("task")
            is_refused = bool(task) and state_of(task) == "rejected"
            assert is_refused == (entry.status_for(caller) != 200), f"{entry.operation} as {caller}"


def test_a_namesake_who_owns_another_tenants_team_reaches_nothing_of_ours(fixtures):
    fixtures.other_tenant.operator.call(ADD_MEMBER, team="crew", person="member", role="owner")
    namesake, rest = with_key(fixtures.other_tenant, "member", "human"), Rest(fixtures.site)

    for entry in (entry for entry in ENTRIES if entry.keys != RELAYED):
        arguments = fixtures.arguments_of(entry)
        status = rest.call(namesake, entry, arguments)
        if entry.operation == "submit_reading":  # A reading that is not open is an ordinary reply.
            told = send(fixtures.site.http(namesake.key), SUBMIT_READING.route, arguments).json()
            assert told["problems"][0].startswith("No such reading is open")
            assert fixtures.site.sql(f"SELECT 1 FROM readings WHERE id = '{arguments['id']}'")
        elif arguments.keys() & {"id", "task", "read_id", "drop"}:  # These name a thing of ours.
            assert status == 404, entry.operation

    for table, column in (("teams", "team_id"), ("people", "person_id")):
        tenants_reached = fixtures.site.sql(
            f"SELECT DISTINCT tenants.handle FROM audit_log JOIN {table} t ON t.id = {column} "
            f"JOIN tenants ON tenants.id = t.tenant_id WHERE key_id = '{namesake.key_id}'"
        )
        assert tenants_reached == [("other",)], table


def test_only_admins_read_a_teams_audit_entries_and_others_their_own(fixtures):
    humans = {c.person: fixtures.site.http(c.key) for c in fixtures.callers if c.kind == "human"}
    humans["member"].get("/team/crew/voice").raise_for_status()
    query = {"team": "crew", "operation": "get_voice_equity"}

    shown = {
        who for who, http in humans.items() if http.get("/audit", params=query).json()["entries"]
    }

    assert shown == {"member", "admin", "owner"}


def test_what_is_not_yours_reads_like_what_does_not_exist(site):
    site.record([row("colleague")], team="hidden")
    member = site.member("member")

    def told(path, name):
        return member.get(path.format(name)).text.replace(name, "NAME")

    assert told("/team/{}/members", "hidden") == told("/team/{}/members", "absent")
    assert told("/profile?person={}", "colleague") == told("/profile?person={}", "absent")


def test_one_persons_key_never_yields_anothers_words(site):
    theirs = [f"{text[:-1]} in Zanzibar." for text in CAUTIOUS]
    site.record(rows_of("colleague", theirs) + rows_of("owner", THRIFTY))
    site.record([row("colleague", "open", "Zanzibar as an answer"), row("owner", "open", "Mine")])
    colleague = site.member("colleague")
    read = colleague.get("/profile").json()
    colleague.post(
        "/feedback", json={"read_id": read["read_id"], "useful": 1, "comment": "Zanzibar"}
    )
    assert "Zanzibar" in read["context_block"]
    owner, key = site.member("owner", "owner"), site.key("owner")

    replies = []
    for arguments in ({}, {"person": "colleague"}, {"situation": "Go ahead with plan s1?"}):
        reads = [op for op in ROUTED if not op.writes or op is START_READING]
        for operation in reads:
            team = dict.fromkeys(operation.route.path_arguments, "crew")
            replies.append(send(owner, operation.route, arguments | team).text)
        replies += [str(call_tool(site.url, key, o.tool_name, arguments)) for o in reads if o.tool]
    replies.append(owner.post("/choices", json={"team": "crew", "choices": [row("owner")]}).text)

    assert THRIFTY[0] in "".join(replies)
    assert "Zanzibar" not in "".join(replies)
