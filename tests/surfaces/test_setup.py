"""`setup`, mostly beside a `serve` of the same store, so that it has no process to start."""

import httpx2
import pytest

from sync_hermes.api.access import LIST_KEYS, LIST_MEMBERS, LIST_TEAMS, REVOKE_KEY
from sync_hermes.api.principles import ADD_PRINCIPLE
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.standalone.shared.installation import Installation, key_in
from tests.support.machine import empty_machine, refusal, run, run_json
from tests.support.ports import free_port
from tests.support.samples import THRIFTY, rows_of
from tests.support.terminal import at_a_terminal

pytestmark = pytest.mark.slow

TABLE = """\
person,question,options,choice,rationale
me,Ship it?,Yes|No,No,It is far too risky without a backup.
colleague,Ship it?,,Yes,
"""
JOURNAL = """\
Name,Question,Choice,Reason,Owner
Lease 2026,Should we renew the lease?,No,It is too expensive.,me
Designer,Should we hire a designer?,Wait,We cannot afford it.,me
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    with empty_machine(tmp_path, monkeypatch) as home:
        (home / "choices.csv").write_text(TABLE)
        yield home


@pytest.fixture
def hermes():
    folder = Home.at(None).folder
    folder.mkdir()
    return folder


@pytest.fixture
def served(sqlite_site):
    return ("setup", "--port", sqlite_site.url.rpartition(":")[2])


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def live_keys(site):
    return [key for key in site.operator.call(LIST_KEYS).keys if not key.revoked_at]


def test_it_makes_the_person_and_an_agent_key_and_a_second_run_changes_nothing(
    sqlite_site, served, hermes
):
    first = run_json(*served, "--person", "Me", "--team", "work", "--import", "choices.csv")
    installed = files_in(hermes)

    second = run_json("setup")

    assert (first["agent"], first["folder"], first["ok"]) == ("hermes", str(hermes), True)
    assert (first["imported"]["choices"], first["choices_count"]) == (2, 1)
    members = sqlite_site.operator.call(LIST_MEMBERS, team="work").members
    assert {one.person: one.role for one in members} == {"me": "owner", "colleague": "member"}
    assert [(key.person, key.kind) for key in live_keys(sqlite_site)] == [("me", "agent")]
    assert httpx2.post(first["login_link"]).cookies
    assert files_in(hermes) == installed
    assert second | {"login_link": ""} == first | {"login_link": "", "imported": None}


def test_a_second_run_mends_what_is_broken_and_renews_a_revoked_key(sqlite_site, served, hermes):
    run_json(*served, "--person", "me")
    key = key_in(hermes)
    (hermes / "config.yaml").unlink()
    assert run_json("setup")["ok"]
    assert key_in(hermes) == key

    sqlite_site.operator.call(REVOKE_KEY, id=live_keys(sqlite_site)[0].id)
    renewed = run("setup")

    assert renewed.exit_code == 0
    assert "was revoked" in renewed.stderr
    assert len(live_keys(sqlite_site)) == 1


def test_a_human_key_is_shown_only_if_asked_for_and_is_written_nowhere(served, hermes, tmp_path):
    assert run_json(*served, "--person", "me")["human_key"] is None

    key = run_json("setup", "--human-key")["human_key"]

    assert key.startswith("sync_human_")
    assert not any(key.encode() in content for content, _ in files_in(tmp_path).values())


def test_a_human_key_that_the_agent_had_is_taken_from_it(sqlite_site, served, hermes):
    sqlite_site.agent("me")
    (hermes / ".env").write_text(f"SYNC_API_KEY={sqlite_site.key('me', human=True)}\n")

    assert "key revoke key_" in run(*served, "--person", "me").stderr
    assert key_in(hermes).startswith("sync_agent_")


@pytest.mark.parametrize("whose", ["person", "tenant", "store"])
def test_anothers_installation_is_replaced_only_when_that_is_said(
    whose, sqlite_site, served, hermes, home
):
    changes = {"person": {}, "tenant": {"tenant": "other"}, "store": {"home": home / "demo"}}
    theirs, person = (
        sqlite_site.beside(**changes[whose]),
        "colleague" if whose == "person" else "me",
    )
    theirs.agent(person)
    install(Home(hermes), Connection(sqlite_site.url, key := theirs.key(person)), None)
    before = files_in(hermes)

    assert "--replace" in refusal(*served, "--person", "me", "--yes")
    assert files_in(hermes) == before
    assert "me" not in [one.team for one in sqlite_site.operator.call(LIST_TEAMS).teams]

    assert run_json(*served, "--person", "me", "--replace")["ok"]
    assert key_in(hermes) != key


def test_it_finds_claude_code_and_doctor_then_finds_the_project(served, home, monkeypatch):
    assert run_json(*served, "--person", "me")["checks"][-1]["detail"] == "None is set up."
    (home / ".claude").mkdir()
    (home / "project").mkdir()
    monkeypatch.chdir(home / "project")

    done = run_json("setup")
    monkeypatch.chdir(home)

    assert (done["agent"], done["folder"]) == ("claude-code", str(home / "project"))
    assert "hook" in [check["name"] for check in run_json("doctor")["checks"]]


def test_with_no_service_wanted_it_says_how_to_start_one(hermes):
    port = free_port()

    run_json("setup", "--person", "me", "--service", "none", "--port", port)
    again = run_json("setup")

    [service] = [check for check in again["checks"] if check["name"] == "service"]
    assert (service["status"], again["supervisor"]) == ("warning", None)
    assert f"serve --port {port}" in service["fix"]


REFUSED = {
    "no such file": (["--import", "absent.csv"], {}, "no such file"),
    "not in the file": (["--import", "choices.csv", "--person", "you"], {}, "me and colleague"),
    "a bad row": (["--import", "b.csv"], {"home/b.csv": TABLE + "me,Paint?,A|B,,\n"}, "line 4"),
    "a column in doubt": (["--import", "j.csv"], {"home/j.csv": JOURNAL}, "and then import it"),
    "a bad handle": (["--person", "a|b"], {}, "cannot hold '|'"),
    "a bad team": (["--team", "a/b"], {}, "cannot hold '/'"),
    "a bad config": ([], {"hermes/config.yaml": "a: ["}, "not valid YAML"),
    "an orchestrator": ([], {"hermes/orchestrator.yaml": ""}, "orchestrator's home"),
    "a stranger's key": ([], {"hermes/.env": "SYNC_API_KEY=sync_agent_1"}, "--replace"),
    "a name taken": (
        ["--project", "."],
        {"home/.mcp.json": '{"mcpServers": {"sync": {}}}'},
        "another MCP server",
    ),
}


@pytest.mark.parametrize(("flags", "files", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_comes_before_any_change(flags, files, cause, hermes, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    before = files_in(tmp_path)

    assert cause in refusal("setup", "--person", "me", "--port", free_port(), *flags)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ([], "--person"),
        (["--home", "a", "--project", "b"], "--home or --project"),
        (["--agent", "none", "--home", "a"], "--home"),
        (["--no-interview", "--questions", "3"], "--questions"),
        (["--interview", "--import", "-"], "standard input"),
    ],
)
def test_wrong_usage_names_its_flag(flags, named):
    done = run("setup", "--port", free_port(), *flags)

    assert (done.exit_code, named in done.stderr) == (2, True)


def test_with_a_service_elsewhere_it_points_to_join(monkeypatch):
    monkeypatch.setenv("SYNC_URL", f"http://127.0.0.1:{free_port()}")

    assert "sync-hermes join" in refusal("setup", "--person", "me", "--port", free_port())


def test_at_a_terminal_it_asks_and_asks_again_after_a_slip(sqlite_site, served, hermes):
    typed = ["a|b", "me", "what?", "import", "absent.csv", "choices.csv", "", "y"]

    shown = at_a_terminal(*served, typed=typed)

    for words in ("cannot hold '|'", "Type one of", "no such file", "Found: hermes", "Allow it?"):
        assert words in shown
    assert sqlite_site.profile("me").choices_count == 1
    assert key_in(hermes)
    assert "Send your messages" not in shown  # The service is on this machine.
    assert Installation.read(Home(hermes).plugin).reflect


def test_at_a_terminal_it_asks_about_a_column_in_doubt(sqlite_site, served, home):
    (home / "j.csv").write_text(JOURNAL)

    at_a_terminal(*served, "--person", "me", "--agent", "none", "--import", "j.csv", typed=["1"])

    assert sqlite_site.profile("me").choices_count == 2


def test_a_second_run_changes_whether_the_plugin_may_reflect_only_when_told(served, hermes):
    def reflects(*flags):
        run_json(*served, "--person", "me", *flags)
        return Installation.read(Home(hermes).plugin).reflect

    runs = ((), ("--reflect",), (), ("--no-reflect",))

    assert [reflects(*flags) for flags in runs] == [False, True, True, False]


def test_at_a_terminal_the_proposals_that_wait_are_settled(sqlite_site, served):
    run_json(*served, "--person", "me", "--team", "crew", "--import", "choices.csv")
    rows, agent = rows_of("me", THRIFTY[:6]), sqlite_site.as_holder_of(sqlite_site.key("me"))
    sqlite_site.record(rows)
    quotes = [{"scenario": one["scenario"], "quote": one["rationale"]} for one in rows]
    agent.call(ADD_PRINCIPLE, text="Never haggles.", evidence=quotes[:3])
    sqlite_site.clock.advance(1)
    agent.call(ADD_PRINCIPLE, text="Hires only in spring.", evidence=quotes[3:])

    shown = at_a_terminal(*served, "--person", "me", "--agent", "none", typed=["later", "d2"])

    assert "Confirmed 1, and dropped 1." in shown
    assert [one.text for one in sqlite_site.profile("me").principles] == ["Never haggles."]
