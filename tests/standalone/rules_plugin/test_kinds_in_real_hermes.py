"""Turns that Hermes starts in other ways than `hermes chat` does, all in one process."""

import json

import pytest

from sync_hermes.standalone.rules_plugin import journal
from tests.support.hermes import Hermes
from tests.support.rules import put_in_force, results_in
from tests.support.scripted_model import calls, scripted_model, text_of

_TURNS = """
import sys, threading
from agent.skill_commands import build_skill_invocation_message
from hermes_cli.plugins import discover_plugins
from run_agent import AIAgent
from tools.approval import set_current_session_key

def agent(session, platform="cli"):
    return AIAgent(
        base_url=sys.argv[1], api_key="none", provider="custom", model="scripted", quiet_mode=True,
        platform=platform, session_id=session,
    )

discover_plugins()
primary = agent("primary")
primary._spawn_background_review(primary.run_conversation("Go.")["messages"], review_memory=True)
for thread in threading.enumerate():
    if thread.name == "bg-review":
        thread.join()
agent("cron", "cron").run_conversation("Go.")
agent("skill").run_conversation(build_skill_invocation_message("/email", "Go."))
set_current_session_key("agent:main:telegram:dm:7")  # As the gateway does.
agent("gateway", "telegram").run_conversation("Go.", task_id="gateway")
"""
KINDS = ("primary", "cron", "skill")


@pytest.fixture(scope="module")
def hermes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    with scripted_model() as model:
        hermes = Hermes(folder / "hermes", model)
        denied = {f"coordination.agents.{kind}.denied_tools": ["write_*"] for kind in KINDS}
        put_in_force(hermes.home, denied)
        for name, text in {
            "hermes/.env": "",
            "hermes/skills/email/SKILL.md": "---\nname: email\ndescription: Mail.\n---\nSend it.",
            "notes.md": "Lawful notes.",
            "web/CLAUDE.md": "- Test: `npm test`",
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        twins = calls("write_file", path="new.md", content="x"), calls("read_file", path="notes.md")
        model.script = [
            *(*twins, "Shipped.", "Nothing to save."),
            *(*twins, "Ran.", *twins, "Sent."),
            calls("terminal", command="cd web"),
            calls("terminal", command="rm ../hermes/plugins/sync-rules/plugin.yaml"),
        ]
        hermes.run("python", "-c", _TURNS, f"http://127.0.0.1:{model.port}/v1")
    return hermes


@pytest.mark.parametrize(("kind", "last_request"), list(zip(KINDS, (2, 6, 9), strict=True)))
def test_a_denied_tool_is_blocked_and_another_is_not(hermes, kind, last_request):
    denied, lawful = results_in(hermes.model.requests[last_request])
    logged = journal.entries(hermes.home / "logs" / "rules.jsonl")

    assert ("Blocked by a rule" in denied, "Lawful notes." in lawful) == (True, True)
    assert f"coordination.agents.{kind}.denied_tools" in [one["rule"] for one in logged]


def test_a_background_review_is_not_logged_as_the_conversations_end(hermes):
    log = json.dumps(journal.entries(hermes.home / "memories" / "conversations.jsonl"))

    assert "Review the conversation" in text_of(hermes.model.requests[3], "user")
    assert ("Shipped." in log, "Nothing to save." in log) == (True, False)


def test_on_a_gateway_the_context_and_the_gates_follow_cd(hermes):
    before, moved, last = hermes.model.requests[-3:]

    assert "- test: `npm test`" not in text_of(before, "system")
    assert "- test: `npm test`" in text_of(moved, "system")
    assert "Blocked by a rule" in results_in(last)[-1]
