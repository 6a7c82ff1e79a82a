"""After 0.19, Hermes gives each hook a thread of its own, and asks for the result first."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.standalone.plugin.lock_hooks import LockHooks
from tests.support.skills import EMAIL, write


@pytest.mark.parametrize("hooks", [("after_tool", "add_notice"), ("add_notice", "after_tool")])
def test_the_model_hears_of_an_undone_change_in_the_result_of_that_call(locked, hooks):
    guard = LockHooks(locked.root.parent / "plugins" / "sync-hermes")

    def called(id_):
        said = {}
        for hook in hooks:
            with ThreadPoolExecutor(1) as thread:
                about = {"tool_name": "terminal", "tool_call_id": id_, "result": "Ran."}
                said[hook] = thread.submit(getattr(guard, hook), **about).result()
        return said["add_notice"]

    write(locked.email, {"SKILL.md": "Changed."})

    assert "locked the skill email" in called("first")
    assert (locked.email / "SKILL.md").read_bytes() == EMAIL["SKILL.md"]
    assert called("second") is None
