import shutil

import pytest

from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.examination import examine
from sync_hermes.hosts.doctor.in_hermes import InHermes
from sync_hermes.hosts.doctor.judging import QUESTION, signals_named
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.signals.catalog import NAMES, SIGNALS
from tests.support.site import command, free_port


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
        lambda home: edit(home.plugin / "turns.py", "block", "x"),
        "plugin",
        "edited",
    ),
    "no server": (lambda home: edit(home.config, "  sync:", "  other:"), "MCP server", "install"),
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


def test_the_judge_knows_each_signal_by_its_label_and_none_in_the_question():
    assert [signals_named(signal.label) for signal in SIGNALS] == [[name] for name in NAMES]
    assert signals_named(QUESTION + " Be careful, it is fairly new.") == []
