"""What `install` and `join` ask before a plugin sends messages or spends the person's model."""

import pytest

from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.hosts.claude_code.install import consent_given
from sync_hermes.hosts.claude_code.project import Project
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.standalone.plugin.turns import Turns
from sync_hermes.standalone.shared.installation import Installation
from tests.support.samples import CAUTIOUS
from tests.support.scripted_model import text_of
from tests.support.site import command
from tests.support.terminal import at_a_terminal

SENDING, READING = "Send your messages to", "Allow it?"
RISKY = "Should we go ahead with no backup plan?"


@pytest.fixture
def elsewhere(sqlite_site, monkeypatch):
    """The test's own server, with its address spelled so that it looks remote."""
    monkeypatch.setenv("no_proxy", "*")
    return sqlite_site.url.replace("127.0.0.1", "127.1")


def allowed():
    installation = Installation.read(Home.at(None).plugin)
    return installation.send_messages, installation.reflect


def request_for(message):
    """Returns the request as the installed plugin changes it."""
    turns, request = (
        Turns(Home.at(None).plugin),
        {"messages": [{"role": "user", "content": message}]},
    )
    turns.begin(session_id="one", platform="cli", user_message=message)
    turns.add_briefing(request=request, session_id="one")
    return request


def test_for_another_machine_install_asks_once_and_a_yes_brings_precedents(elsewhere, key):
    installing, env = ("hermes", "install", "--url", elsewhere), {"SYNC_API_KEY": key}

    first = at_a_terminal(*installing, typed=["y", "n"], env=env)
    second = at_a_terminal(*installing, env=env)

    assert (SENDING in first, READING in first) == (True, True)
    assert (SENDING in second, READING in second) == (False, False)
    assert allowed() == (True, False)
    assert CAUTIOUS[1] in text_of(request_for(RISKY), "user")


def test_without_a_yes_the_standing_part_holds_the_most_telling_precedents(elsewhere, key):
    command("hermes", "install", "--url", elsewhere, env={"SYNC_API_KEY": key})

    request = request_for(RISKY)

    assert allowed() == (False, False)
    assert text_of(request, "user") == RISKY
    assert text_of(request, "system").count("Reason: ") == 5
    assert "one sentence of your own" in text_of(request, "system")
    assert text_of(request_for("Should we risk an outage?"), "system") == text_of(request, "system")


def test_claude_code_is_asked_about_messages_alone(elsewhere, key, tmp_path):
    installing = ("claude-code", "install", "--url", elsewhere, "--project", tmp_path)

    shown = at_a_terminal(*installing, typed=["y"], env={"SYNC_API_KEY": key})

    assert (SENDING in shown, READING in shown) == (True, False)
    assert consent_given(Project(tmp_path), elsewhere).send_messages is True


def test_join_asks_too_and_a_bare_return_is_a_no(sqlite_site, elsewhere):
    link = sqlite_site.operator.call(CREATE_INVITE, team="crew", person="bo", url=elsewhere).url

    shown = at_a_terminal("join", link, typed=["", "y"])

    assert f"{SENDING} {elsewhere}?" in shown
    assert allowed() == (False, True)
