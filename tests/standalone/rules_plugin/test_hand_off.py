import json
from pathlib import Path

import pytest

from tests.support.rules import Hooked


def handed(hooked, **args):
    hooked.call("delegate_task", goal="Mend the parser.", **args)
    return hooked.ran["context"]


def fail(hooked, command, output):
    hooked.call("terminal", {"output": output, "exit_code": 1}, command=command)


def test_a_bare_hand_off_is_completed(hooked):
    hooked.call("read_file", path="parser.py")
    hooked.call("patch", mode="patch", patch="*** Begin Patch\n*** Update File: lexer.py\n")
    fail(hooked, "pytest", "KeyError: 'name'")
    fail(hooked, "make", "no rule")
    hooked.call("terminal", command="make")

    context = handed(hooked, context="It broke today.")

    assert context.startswith(f"It broke today.\n\nWorking folder: {Path.cwd()}\n")
    assert f"- {Path.cwd() / 'lexer.py'}\n- {Path.cwd() / 'parser.py'}" in context
    assert "`pytest`: KeyError: 'name'" in context
    assert "no rule" not in context
    for part in ("Constraints: Keep to", "in which the task is written", "verifiable handle"):
        assert part in context
    assert handed(hooked, context=context) == context


def test_a_whole_hand_off_is_left_alone(hooked):
    whole = f"In {Path.cwd()}. Constraints: none. Reply in French. Return verifiable handles."

    assert "rules" not in hooked.call("delegate_task", goal="Go.", context=whole)
    assert hooked.ran["context"] == whole


@pytest.mark.parametrize("sent_as", [list, json.dumps])
def test_each_of_several_tasks_is_completed(hooked, sent_as):
    tasks = [{"goal": "One."}, {"goal": "Two.", "context": {"hint": "x"}}, "no task"]

    hooked.call("delegate_task", tasks=sent_as(tasks))

    assert all("verifiable handle" in task["context"] for task in hooked.ran["tasks"][:2])
    assert hooked.ran["tasks"][1]["context"].startswith('{"hint": "x"}')
    assert tasks[0] == {"goal": "One."}


def test_the_projects_constraints_and_the_homes_language_hold(hooked, tmp_path):
    Path(".junie").mkdir()
    Path(".junie/handoff.md").write_text("Leave vendor/ alone.")

    context = handed(Hooked(tmp_path / "other", {"directives.language": "German"}))

    assert "Constraints: Leave vendor/ alone.\n\nAnswer in German" in context


def test_nothing_of_memory_or_profile_is_handed_on(hooked):
    hooked.places.user.parent.mkdir(exist_ok=True)
    hooked.places.user.write_text("Has a private worry.\n")
    hooked.call("read_file", path=str(hooked.places.user))
    fail(hooked, "cat ../hermes/mem*/*; false", "Has a private worry.")
    fail(hooked, "sync-hermes profile show; false", "private")
    hooked.call("memory", {"error": "Full: private"}, action="add", content="x")
    hooked.call("mcp__sync__sync_get_profile", {"error": "private"})

    context = handed(hooked)

    assert "Latest errors" not in context
    assert "USER.md" not in context


def test_errors_are_redacted_even_where_the_terminals_output_is_not(tmp_path):
    hooked = Hooked(tmp_path / "hermes", {"gates.redact_terminal_output": False})
    key = "sync_agent_" + "4f9a1c07be" * 4 + "d3e85b21"
    hooked.places.env.write_text("DB_PASSWORD=plain-words-of-mine\n")
    fail(hooked, f"login {key} plain-words-of-mine", f"{key} is wrong")

    assert "`login [redacted] [redacted]`: [redacted] is wrong" in handed(hooked)


def test_with_the_rule_off_nothing_is_added(tmp_path):
    hooked = Hooked(tmp_path / "hermes", {"directives.full_hand_off": False})

    assert handed(hooked, context="Little.") == "Little."
