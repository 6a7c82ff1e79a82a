"""Actions on a task by anyone but its worker: review, answer, cancel, assign and so on. No I/O."""

from sync_hermes.api.ledger.models import BLOCKS, Cause, NewEvidence, Verdict
from sync_hermes.core.errors import Conflict, Forbidden
from sync_hermes.core.named import Named
from sync_hermes.work.ledger.attempts import accept
from sync_hermes.work.ledger.states import (
    BLOCKED,
    CANCELLED,
    COMPLETED,
    FAILED,
    NEEDS_INPUT,
    NEEDS_REVIEW,
    OPEN,
)
from sync_hermes.work.ledger.task import Act, Task


def review(task: Task, act: Act, verdict: Verdict, note: str, attempt: int | None) -> None:
    _require(task, task.state is NEEDS_REVIEW, "Only submitted work can be reviewed.")
    _require(task, attempt in (None, task.attempt), f"Look at attempt {task.attempt} first.")
    if act.by and act.by == task.worker:
        raise Forbidden(f"You did the work on {task.name}. Another member must review it.")
    if verdict is Verdict.REJECTED:
        task.move(FAILED, verdict.value, act, note, Cause.REJECTED)
    elif verdict is Verdict.CHANGES_REQUESTED:
        task.check_room()
        task.move(OPEN, verdict.value, act, note, Cause.CHANGES_REQUESTED)
    else:
        unapproved = task.cause is not Cause.AWAITING_PUBLICATION
        _require(task, unapproved, "It is approved already, and waits for its publication record.")
        accept(task, verdict.value, act, note)


def publish(task: Task, act: Act, record: NewEvidence) -> None:
    waits = task.cause is Cause.AWAITING_PUBLICATION
    _require(task, waits, "Only approved work that requires a publication takes one here.")
    task.note("evidence", act, record.summary, record)
    task.move(COMPLETED, "published", act)


def answer(task: Task, act: Act, text: str) -> None:
    _require(task, task.state is NEEDS_INPUT, "No question is open on it.")
    task.check_room()
    task.move(OPEN, "answered", act, text)


def cancel(task: Task, act: Act, note: str) -> None:
    task.move(CANCELLED, "cancelled", act, note)
    task.dismissed = act.by == task.requester  # The requester needs no notice of their own cancel.


def reopen(task: Task, act: Act, note: str) -> None:
    may = task.state in (FAILED, CANCELLED) or task.cause is Cause.HELD_ELSEWHERE
    _require(task, may, "Only a failed or cancelled task, or one held elsewhere, can be reopened.")
    task.check_room()
    task.failures = 0
    task.move(OPEN, "reopened", act, note)


def assign(task: Task, act: Act, assignee: Named | None) -> None:
    _require(task, task.state is not COMPLETED, "Its work is done.")
    task.assignee = assignee
    task.note("assigned", act, f"To {assignee.handle}." if assignee else "To any member.")
    if task.lease and assignee not in (None, task.worker):
        task.move(OPEN, "released", act, "Its lease ended, since it went to someone else.")


def prioritize(task: Task, act: Act, priority: int) -> None:
    _require(task, task.state is not COMPLETED, "Its work is done.")
    task.priority = priority
    task.note("prioritized", act, f"To {priority}.")


def check_can_wait(task: Task) -> None:
    idle = task.state in (OPEN, BLOCKED, FAILED, CANCELLED)
    _require(task, idle, "Its dependencies can change only while nobody has it in hand.")


def open_or_block(task: Task, act: Act, stalled: set[str]) -> None:
    """Opens or blocks a waiting task, according to the states of its blockers.

    `stalled` names the blockers that are themselves blocked by a failure.
    """
    if task.state not in (OPEN, BLOCKED) or task.cause is Cause.HELD_ELSEWHERE:
        return
    ahead = [link for link in task.links if link.kind == BLOCKS and link.state is not COMPLETED]
    broken = [link for link in ahead if link.state.is_finished or link.task in stalled]
    named = ", ".join(f"{link.task} ({link.state})" for link in broken[:10])
    why = f"It cannot go on, because of {named}." if broken else "It waits for its dependencies."
    if not ahead and task.state is BLOCKED:
        task.move(OPEN, "unblocked", act)
    elif ahead and (task.state, task.detail) != (BLOCKED, why):
        task.move(BLOCKED, "blocked", act, why, Cause.BLOCKER_FAILED if broken else None)


def _require(task: Task, condition: bool, rule: str) -> None:
    if not condition:
        raise Conflict(f"{task.name} is {task.state}. {rule}")
