"""Hermes's changes after 0.19, as its source describes them. No such Hermes is run."""

import json

from tests.support.rules import Hooked


def test_a_rule_holds_under_a_tools_new_name(hooked):
    assert hooked.blocks("cronjob_manage", action="create")  # The home has no .env.
    assert hooked.blocks("process_manage", action="submit", data="sync-hermes rules seal")
    assert not hooked.blocks("cronjob_manage", action="list")
    hooked.begin(platform="cron")
    assert hooked.blocks("cronjob_manage", action="list")


def test_a_tool_that_is_denied_by_its_new_name_is_denied_by_the_old(tmp_path):
    denying = {"coordination.agents.primary.denied_tools": ["todo_list"]}
    hooked = Hooked(tmp_path / "hermes", denying)

    assert [hooked.blocks(tool) for tool in ("todo", "todo_list", "memory")] == [True, True, False]


def test_background_work_may_ask_to_be_heard_by_notify(hooked):
    assert "Warning" not in hooked.call("terminal", command="make", background=True, notify=True)
    assert "Warning" in hooked.call("terminal", command="make", background=True, notify=False)
    assert hooked.ran == {"command": "make", "background": True, "notify_on_complete": True}


def test_a_call_that_is_blocked_inside_the_middleware_is_no_failed_step(hooked):
    def write(status):
        todos = [{"id": "a", "content": "Do it", "status": status}]
        return not hooked.blocks("todo_list", gives={"todos": todos}, todos=todos)

    def run(command):
        call = {"tool_name": "terminal", "session_id": "s", "tool_call_id": "call"}

        def dispatch(args):
            blocked = hooked.enforcer.check_call(args=args, **call)
            return json.dumps({"error": blocked["message"]} if blocked else {"exit_code": 1})

        return hooked.enforcer.run_call(args={"command": command}, next_call=dispatch, **call)

    assert write("in_progress")
    assert "Blocked by a rule" in run("sync-hermes rules seal")
    assert write("completed")
    assert write("in_progress")
    run("make")
    assert not write("completed")
