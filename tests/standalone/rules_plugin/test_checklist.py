import json

import pytest

from sync_hermes.standalone.rules_plugin.rules.checklist import open_items
from tests.support.rules import Hooked, logged

FAILS = {"output": "1 failed", "exit_code": 1}
PASSES = {"output": "1 passed", "exit_code": 0}


def items(**statuses):
    return [{"id": id_, "content": f"Do {id_}", "status": one} for id_, one in statuses.items()]


def write(hooked, todos, tool="todo", **more):
    """Replaces the checklist, and returns whether the call was allowed."""
    hooked.call(tool, gives={"todos": todos}, todos=todos, **more)
    return hooked.ran is not None


@pytest.fixture
def working(hooked):
    assert write(hooked, items(a="in_progress", b="pending", c="pending"))
    return hooked


@pytest.fixture
def failed(working):
    working.call("terminal", gives=FAILS, command="pytest")
    return working


@pytest.mark.parametrize("tool", ["todo", "todo_list"])
@pytest.mark.parametrize(
    ("todos", "merge", "is_blocked"),
    [
        (items(a="in_progress", b="in_progress"), False, True),
        (items(b="in_progress"), True, True),
        (items(b=" In_Progress "), True, True),
        (json.dumps(items(b="in_progress")), True, True),
        (items(a="unheard of", b="in_progress"), True, True),
        (items(a="unheard of", b="in_progress"), False, False),
        (items(b="in_progress"), False, False),
        (items(b="in_progress") + items(b="pending"), True, False),
        ([{"status": "in_progress"}], True, False),
        (items(a="completed", b="in_progress"), True, False),
        (items(a="completed", b="completed"), True, True),
        (items(x="completed", y="completed"), False, True),
        (items(a="FAILED"), True, True),
        (items(a="cancelled"), True, False),
        ([], False, False),
        (None, False, False),
        ("[not json", False, False),
        ([7, None, {"id": 1, "status": ["odd"]}], False, False),
    ],
)
def test_the_list_is_judged_as_the_call_would_leave_it(working, tool, todos, merge, is_blocked):
    assert working.blocks(tool, todos=todos, merge=merge) is is_blocked


def test_one_reply_completes_one_item(working):
    assert write(working, items(a="completed", b="in_progress"), request="first")
    assert not write(working, items(a="completed", b="completed"), request="first")
    assert write(working, items(a="completed", b="completed"), request="second")
    assert logged(working.places.home) == [("directives.complete_one_at_a_time", "blocked")]


def test_to_renumber_a_list_completes_nothing(working):
    assert write(working, items(a="completed", b="in_progress"))
    renumbered = [one | {"id": n} for n, one in enumerate(items(a="completed", b="completed"))]

    assert write(working, renumbered)


def test_an_item_is_not_completed_until_a_later_step_succeeds(failed):
    assert not write(failed, items(a="completed"))
    failed.call("memory", action="add", content="The tests are slow.")
    assert not write(failed, items(a="completed"))
    failed.call("terminal", gives=PASSES, command="pytest")
    assert write(failed, items(a="completed"))


@pytest.mark.parametrize(
    ("command", "code", "meaning", "is_failure"),
    [
        ("grep -r TODO .", 1, "No matches found", False),
        ("git diff --exit-code", 1, "Often normal", False),
        ("cd src && which cargo", 1, None, False),
        ("git push", 1, "Often normal", True),
        ("git merge main", 1, "Often normal", True),
        ("git -C web grep push", 1, "Often normal", False),
        ("curl http://127.0.0.1:9/", 7, "Failed to connect to host", True),
        ("curl -f http://127.0.0.1:9/", 22, "HTTP response code indicated error", True),
    ],
)
def test_an_answer_of_no_is_not_a_failure(working, command, code, meaning, is_failure):
    working.call("terminal", {"exit_code": code, "exit_code_meaning": meaning}, command=command)

    assert write(working, items(a="completed")) is not is_failure


@pytest.mark.parametrize(
    ("output", "is_done"), [("On branch main\nnothing to commit", True), ("ruff...Failed", False)]
)
def test_a_commit_fails_if_a_hook_refuses_it_and_not_if_all_is_in(working, output, is_done):
    result = {"output": output, "exit_code": 1, "exit_code_meaning": "Often normal"}
    working.call("terminal", result, command="git commit -am Mend")

    assert write(working, items(a="completed")) is is_done


@pytest.mark.parametrize(
    ("todos", "is_lawful"),
    [
        (items(b="in_progress"), False),
        (items(a="pending", b="in_progress"), False),
        (items(a="cancelled", b="in_progress"), False),
        ([{"id": "a", "content": "Something else", "status": "in_progress"}], False),
        ([{"id": "a", "content": "Do a (one test fails)", "status": "in_progress"}], True),
        (items(a="cancelled", revised="in_progress", b="pending"), True),
        (items(a="cancelled", b="cancelled", c="cancelled"), True),
        (
            [
                {"id": "a", "content": "Given up: no access", "status": "cancelled"},
                *items(b="pending"),
            ],
            True,
        ),
    ],
)
def test_a_failed_item_is_cancelled_and_revised(failed, todos, is_lawful):
    assert write(failed, todos) is is_lawful


def test_a_revised_item_starts_afresh(failed):
    assert write(failed, items(a="cancelled", revised="in_progress"))
    assert write(failed, items(a="cancelled", revised="completed"))


def test_the_user_may_call_a_failed_item_off(failed):
    failed.begin("Skip that one.")

    assert write(failed, items(a="cancelled", b="in_progress"))


def test_to_move_on_with_an_item_left_open_is_remarked(working):
    todos = items(a="pending", b="in_progress")

    assert 'left \\"Do a\\" open' in working.call("todo", gives={"todos": todos}, todos=todos)


def test_after_a_resume_the_list_is_known_from_its_own_results(hooked):
    def exchange(id_, tool, todos):
        return [
            {"role": "assistant", "tool_calls": [{"id": id_, "function": {"name": tool}}]},
            {"role": "tool", "tool_call_id": id_, "content": json.dumps({"todos": todos})},
        ]

    real = items(a="completed", b="in_progress", c="pending")
    hooked.begin(history=exchange("1", "todo", real) + exchange("2", "web_extract", []))

    assert hooked.blocks("todo", todos=items(c="in_progress"), merge=True)
    turn = hooked.enforcer._turns.find(session_id="s")
    assert open_items(turn) == [("in_progress", "Do b"), ("pending", "Do c")]


def test_rules_that_are_off_stop_nothing(tmp_path):
    names = ("one_in_progress", "complete_one_at_a_time", "revise_failed")
    hooked = Hooked(tmp_path / "hermes", {f"directives.{name}": False for name in names})

    todos = items(a="in_progress", b="in_progress", c="completed", d="completed", e="failed")
    assert write(hooked, todos)
