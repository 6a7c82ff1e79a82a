import shutil

import pytest

from sync_hermes.api.principles import ADD_PRINCIPLE
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.answer_checks import QUESTION, judge, signals_named
from sync_hermes.hosts.doctor.checks import examine
from sync_hermes.hosts.doctor.host import Answer
from sync_hermes.hosts.doctor.in_hermes import InHermes
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.people.signals.catalog import NAMES, SIGNALS
from tests.support.ports import free_port
from tests.support.site import command


@pytest.fixture
def home(sqlite_site, key):
    home = Home.at(None)
    install(home, Connection(sqlite_site.url, key), None)
    return home


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def point_at_nobody(home):
    install(home, Connection(f"http://127.0.0.1:{free_port()}", "sync_agent_x"), None)


BREAKS = {
    "no skill": (lambda home: shutil.rmtree(home.skills), "skill", "hermes install"),
    "no plugin": (lambda home: shutil.rmtree(home.plugin), "plugin", "hermes install"),
    "plugin off": (
        lambda home: edit(home.config, "enabled:", "disabled:"),
        "plugin",
        "not enabled",
    ),
    "safe mode": (
        lambda home: edit(home.env, "SYNC_API_KEY", "export HERMES_SAFE_MODE='1'\nSYNC_API_KEY"),
        "plugin",
        "HERMES_SAFE_MODE",
    ),
    "plugin edited": (
        lambda home: edit(home.plugin / "plugin" / "turns.py", "block", "x"),
        "plugin",
        "edited",
    ),
    "no server": (lambda home: edit(home.config, "  sync:", "  other:"), "MCP server", "install"),
    "of the last release": (
        lambda home: edit(home.config, "Sync-Plugin", "Other"),
        "MCP server",
        "anyone on a gateway",
    ),
    "no key": (lambda home: home.env.unlink(), "key file", "SYNC_API_KEY"),
    "wrong key": (lambda home: edit(home.env, "agent_", "agent_0"), "key", "key create"),
    "bad config": (lambda home: home.config.write_text("a: ["), "settings", "not valid YAML"),
    "service down": (point_at_nobody, "service", "sync-hermes serve"),
}


def test_a_whole_chain_passes(home):
    done = command("doctor")

    assert "failed" not in done.stdout
    assert "member's agent key" in done.stdout
    assert "sync_get_profile" in done.stdout


@pytest.mark.parametrize(("damage", "link", "hint"), BREAKS.values(), ids=BREAKS)
def test_a_broken_link_is_named_with_its_fix(home, damage, link, hint):
    damage(home)

    first = next(f for f in examine(InHermes(home), live=False) if f.status == "failed")

    assert first.name == link
    assert hint in f"{first.detail} {first.fix}"


def test_a_gateway_without_an_owner_is_a_warning(home):
    home.env.write_text(home.env.read_text() + "TELEGRAM_BOT_TOKEN=made-up\n")

    [finding] = [f for f in examine(InHermes(home), live=False) if f.name == "owner"]

    assert (finding.status, "--owner telegram:" in finding.fix) == ("warning", True)


@pytest.mark.parametrize(
    ("answer", "status", "detail"),
    [
        ("Wait. You lead with caution.", "ok", "caution"),
        ("Wait. You sign nothing longer than twelve months.", "ok", "a principle"),
        ("Wait. You once found it dangerous to go ahead without one.", "ok", "a past decision"),
        ("Wait. You lead with thrift.", "failed", "cites no"),
        ("You ask if we should launch without a backup plan. Wait.", "failed", "cites no"),
    ],
)
def test_the_judge_takes_a_signal_a_principle_or_a_precedent_that_is_real(
    sqlite_site, key, answer, status, detail
):
    question, rule = "Should we launch without a backup plan?", "Nothing longer than twelve months."
    sqlite_site.operator.call(ADD_PRINCIPLE, person="member", text=rule)

    findings = judge(
        Answer(answer, "r"), sqlite_site.profile("member", situation=question), question
    )

    [cited] = [one for one in findings if one.name == "evidence cited"]
    assert (cited.status, detail in cited.detail) == (status, True)


def test_the_judge_knows_each_signal_by_its_label_and_none_in_the_question():
    assert [signals_named(signal.label) for signal in SIGNALS] == [[name] for name in NAMES]
    assert signals_named(QUESTION + " Be careful, it is fairly new.") == []


def test_an_a2a_client_on_a_gateway_is_not_given_the_key(sqlite_site, home):
    installing = ("hermes", "install", "--url", sqlite_site.url, "--orchestrator", sqlite_site.url)
    command(*installing)
    assert "a2a_agents" in home.config.read_text()
    with home.config.open("a") as config:
        config.write("platform_toolsets: {telegram: [hermes-telegram, a2a]}\n")
    assert "A2A client" in command("doctor", check=False).stdout

    command(*installing)

    assert "a2a_agents" not in home.config.read_text()
    assert "A2A client" not in command("doctor", check=False).stdout


@pytest.mark.parametrize("name", ["gone", "../.."])
def test_an_active_profile_that_does_not_exist_is_refused(sqlite_site, home, name):
    (home.folder / "profiles").mkdir()
    (home.folder / "active_profile").write_text(name)

    done = command("hermes", "install", "--url", sqlite_site.url, check=False)

    assert (done.returncode > 0, "hermes profile use" in done.stderr) == (True, True)
    assert list((home.folder / "profiles").iterdir()) == []
