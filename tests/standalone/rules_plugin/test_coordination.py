import json

import pytest

from tests.support.rules import Hooked, logged, put_in_force, results_in
from tests.support.scripted_model import calls, text_of

KNOWN = "The staging server is called “heron”, and hangs on Fridays."
INVOKED = '[IMPORTANT: The user has invoked the "email" skill, indicating they want it.] Go.'

# A top-level agent hands off in the background, and `hermes chat -Q` would not wait for that.
_HAND_OFFS = """
import json, sys
from hermes_cli.plugins import discover_plugins
from run_agent import AIAgent
from tools.delegate_tool import delegate_task

discover_plugins()
parent = AIAgent(
    base_url=sys.argv[1], api_key="none", provider="custom", model="scripted", quiet_mode=True,
    platform="cli",
)
parent.run_conversation("Hand it off.")
print(delegate_task(goal="Look around.", role="orchestrator", parent_agent=parent))
"""


def remember(places):
    places.memory.parent.mkdir(exist_ok=True)
    places.memory.write_text(KNOWN)
    return places


def test_in_real_hermes_a_subagent_is_bound_and_isolated(hermes, tmp_path):
    denied = {"agents": {"leaf": {"denied_tools": ["patch"]}}}
    places = remember(put_in_force(hermes.home, {"coordination": denied}))
    places.soul.write_text("Never touch the billing database.")
    (tmp_path / "notes.md").write_text("Lawful notes.")
    hermes.model.script = [
        calls("delegate_task", tasks=[{"goal": f"Part {number}."} for number in range(4)]),
        calls("delegate_task", goal="Restart it.", context=f"I know: {KNOWN}"),
        "Not handed off.",
        calls("read_file", path=str(places.memory)),
        calls("terminal", command="grep -rh --include='*.md' staging hermes/mem*"),
        calls("patch", path="notes.md", old_string="Lawful", new_string="Changed"),
        calls("read_file", path="notes.md"),
        "Looked.",
    ]

    done = hermes.run("python", "-c", _HAND_OFFS, f"http://127.0.0.1:{hermes.model.port}/v1")

    parent, child = hermes.model.requests[2], hermes.model.requests[-1]
    too_many, copied = results_in(parent)
    assert "max_concurrent_children is 3" in too_many
    assert "copies your memory" in copied
    assert KNOWN in text_of(parent, "system")
    assert "Looked." in done.stdout
    assert "delegate_task" not in [tool["function"]["name"] for tool in child["tools"]]
    assert "You are a leaf subagent" in text_of(child, "system")
    assert text_of(child, "system").count("Never touch the billing database.") == 1
    assert "hangs on Fridays" not in text_of(child)
    read, searched, patched, lawful = results_in(child)
    assert ("Blocked by a rule" in read, "Blocked by a rule" in patched) == (True, True)
    assert "(withheld)" in searched or "Blocked by a rule" in searched
    assert "Lawful notes." in lawful


def test_in_real_hermes_a_subagent_delegates_only_if_both_rules_allow_it(hermes):
    def may_delegate(**coordination):
        put_in_force(hermes.home, {"coordination": coordination})
        hermes.run("python", "-c", _HAND_OFFS, f"http://127.0.0.1:{hermes.model.port}/v1")
        child = hermes.model.requests[-1]
        assert "subagent. Your scope" in text_of(child, "system")
        return "delegate_task" in [tool["function"]["name"] for tool in child["tools"]]

    assert not may_delegate(orchestrator_enabled=True, max_spawn_depth=1)
    assert not may_delegate(orchestrator_enabled=False, max_spawn_depth=2)
    hermes.model.script = ["Ok.", calls("skill_manage", action="delete", name="a"), calls("todo")]
    assert may_delegate(orchestrator_enabled=True, max_spawn_depth=2)
    denied, lawful = results_in(hermes.model.requests[-1])
    assert ("an orchestrating subagent" in denied, "todos" in lawful) == (True, True)


@pytest.mark.parametrize(
    ("role", "start", "told", "denied", "allowed"),
    [
        (None, {}, "the primary agent", "web_search", "cronjob_list"),
        ("leaf", {"platform": "subagent"}, "a leaf subagent", "delegate_task", "web_search"),
        ("orchestrator", {"platform": "subagent"}, "an orchestrating", "cronjob", "delegate_task"),
        (None, {"platform": "cron"}, "a cron job", "cronjob", "web_search"),
        (None, {"message": INVOKED}, "running one skill", "mcp__mail__read", "web_search"),
    ],
)
def test_each_kind_has_its_scope_and_all_have_the_soul_and_the_gates(
    tmp_path, role, start, told, denied, allowed
):
    agents = {"primary": {"denied_tools": ["web_*"]}, "skill": {"denied_tools": ["mcp__*"]}}
    hooked = Hooked(tmp_path / "hermes", {"coordination": {"agents": agents}})
    if role:
        hooked.enforcer.note_subagent(child_session_id="child", child_role=role)

    hooked.begin(session="child", **start)

    assert f"You are {told}" in hooked.told()
    assert hooked.places.soul.read_text().strip() in hooked.told()
    assert (hooked.blocks(denied), hooked.blocks(allowed, goal="Go.")) == (True, False)
    assert hooked.blocks("write_file", path=str(hooked.places.seal), content="")


@pytest.mark.parametrize("is_isolated", [True, False])
def test_a_subagent_has_its_parents_memory_only_without_isolation(tmp_path, is_isolated):
    hooked = Hooked(tmp_path / "hermes", {"coordination": {"context_isolation": is_isolated}})
    remember(hooked.places)
    hooked.begin(session="child", platform="subagent")

    found = hooked.call("search_files", pattern="staging", gives={"matches": [KNOWN]})

    assert (KNOWN in hooked.told()) != is_isolated
    assert json.loads(found)["matches"] == ["(withheld)" if is_isolated else KNOWN]
    assert hooked.blocks("session_search", query="staging") == is_isolated
    assert hooked.blocks("mcp__sync__sync_get_profile") == is_isolated


def test_a_hand_off_in_the_parents_own_words_goes_through(hooked):
    remember(hooked.places)

    assert hooked.blocks("delegate_task", tasks=[{"goal": "Restart it.", "context": KNOWN}])
    assert not hooked.blocks("delegate_task", goal="Restart the server heron.")
    assert logged(hooked.places.home)[0] == ("coordination.context_isolation", "blocked")
    assert "heron" not in hooked.places.block_log.read_text()
