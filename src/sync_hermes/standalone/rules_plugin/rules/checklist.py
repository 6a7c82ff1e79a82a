"""Enforces one checklist item at a time, each completed only when it is really done."""

from .. import todo_list
from ..events import Breach, Outcome, ToolCall, Turn
from ..steps import CHECKLIST_TOOLS, is_step, step_failed
from ..todo_list import OPEN, Change, TodoList
from ..unverified import Unverified
from .base import RuleGroup

_ONE_IN_PROGRESS = "directives.one_in_progress"
_ONE_AT_A_TIME = "directives.complete_one_at_a_time"
_REVISE = "directives.revise_failed"
_HOW_TO_REVISE = (
    "Set it to cancelled, and add a revised item in the same call. If nothing will take its "
    'place, cancel it with "given up:" and the reason in its content.'
)


def open_items(turn: Turn) -> list[tuple[str, str]]:
    """The status and content of each item that is pending or in progress."""
    return [(item.status, item.content) for item in turn.session.state(TodoList).having(*OPEN)]


class Checklist(RuleGroup):
    def begin(self, turn: Turn) -> None:
        known = turn.session.state(TodoList)
        known.has_failed = False  # The user may have fixed the failure, or cancelled the work.
        if (items := todo_list.last_in(turn.history)) is not None:
            known.items = items

    def block(self, call: ToolCall) -> Breach | None:
        if call.name not in CHECKLIST_TOOLS or (written := todo_list.written_by(call)) is None:
            return None
        rules, known = call.turn.rules, call.turn.session.state(TodoList)
        if rules[_REVISE] and any(todo_list.status_of(one) == "failed" for one in written):
            return Breach(_REVISE, f'An item cannot have the status "failed". {_HOW_TO_REVISE}')
        after = todo_list.after(known.items, written, merge=bool(call.args.get("merge")))
        change = Change(known.items, after)
        for rule, fault_in in (
            (_ONE_IN_PROGRESS, _several_in_progress),
            (_ONE_AT_A_TIME, _completed_too_soon),
            ("coordination.verification_required", _completed_unverified),
            (_REVISE, _failure_passed_over),
        ):
            if rules[rule] and (fault := fault_in(call, change)):
                return Breach(rule, f"The checklist is unchanged. {fault}")
        return None

    def observe(self, call: ToolCall, outcome: Outcome) -> str | None:
        known = call.turn.session.state(TodoList)
        if is_step(call):
            known.has_failed = bool(known.having(*OPEN)) and step_failed(call, outcome)
        if call.name not in CHECKLIST_TOOLS or (items := todo_list.items_in(outcome)) is None:
            return None
        change, known.items = Change(known.items, items), items
        if change.newly("completed"):
            known.completed_in = call.request_id
        put_back = [was for was, now in change.left() if now and now.status == "pending"]
        if _moves_on(change):
            known.has_failed = False
            if not put_back:
                call.turn.session.state(Unverified).release()
        if put_back and change.newly("in_progress") and call.turn.rules[_ONE_AT_A_TIME]:
            return f"You moved on and left {put_back[0]} open. If it is done, complete it now."
        return None


def _moves_on(change: Change) -> bool:
    if any(item.status == "in_progress" for item in change.before):
        return bool(change.left())
    return bool(change.newly("completed") or change.newly("cancelled"))


def _several_in_progress(_: ToolCall, change: Change) -> str | None:
    started = [item for item in change.after if item.status == "in_progress"]
    if len(started) < 2:
        return None
    return (
        f"Only one item may be in progress, and {started[0]} and {started[1]} both would be. "
        "Complete or cancel one, or leave it pending. Work that runs side by side is one item."
    )


def _completed_too_soon(call: ToolCall, change: Change) -> str | None:
    known, completed = call.turn.session.state(TodoList), change.newly("completed")
    if not completed:
        return None
    if len(completed) > 1 or (call.request_id and call.request_id == known.completed_in):
        return (
            "Complete one item in a reply, as soon as it is done and checked. Complete "
            f"{completed[0]} alone in your next reply, and any other after it. To see the list as "
            f"it stands, call {call.name} with no arguments."
        )
    if known.has_failed:
        return (
            f"The last step failed, so {completed[0]} is not done. Mend it and run it again, or "
            "cancel the item and add a revised one. If the failure was the aim, as with a new "
            "test, first run a check that passes on it."
        )
    return None


def _completed_unverified(call: ToolCall, change: Change) -> str | None:
    owed = call.turn.session.state(Unverified).owed()
    claimed = [one for one in change.newly("completed") if "unverified:" not in one.content.lower()]
    if not owed or not claimed:
        return None
    return (
        f"{claimed[0]} rests on a write that is not verified: {owed[0]}. {owed[0].write.how} If "
        'it cannot be read back, put "unverified:" and the reason in the item\'s content.'
    )


def _failure_passed_over(call: ToolCall, change: Change) -> str | None:
    if not call.turn.session.state(TodoList).has_failed:
        return None
    if overwritten := change.overwritten():
        return f"A step of {overwritten[0]} failed, so it cannot be overwritten. {_HOW_TO_REVISE}"
    is_all_over = not any(item.status in OPEN for item in change.after)
    for was, now in change.left():
        if not now or now.status == "pending":
            return f"A step of {was} failed, so it cannot be dropped or put back. {_HOW_TO_REVISE}"
        is_explained = is_all_over or change.added() or "given up" in now.content.lower()
        if now.status == "cancelled" and not is_explained:
            return f"A step of {was} failed, and no item takes its place. {_HOW_TO_REVISE}"
    return None
