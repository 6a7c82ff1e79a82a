"""Handlers for reviewing and managing a task."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import delete

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.ledger import tasks as api
from sync_hermes.api.ledger.models import BLOCKS, AboutTask, Cause, EvidenceKind, NewEvidence
from sync_hermes.api.ledger.models import Task as TaskView
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.text import one_line
from sync_hermes.standalone.shared.secrets.redaction import redact
from sync_hermes.work.ledger import actions, attempts, dependencies
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.replies import view_of
from sync_hermes.work.ledger.tables import task_links
from sync_hermes.work.ledger.task import Task, number_in, task_name
from sync_hermes.work.ledger.task_handlers import lock_blockers
from sync_hermes.work.ledger.visibility import check_may_manage, enter_task, member_named

Arguments = TypeVar("Arguments", bound=AboutTask)


def handlers() -> list[Handler]:
    return [
        _changes(api.REVIEW_TASK, _review, by_any_member=True),
        _changes(api.PUBLISH_TASK, _publish, by_any_member=True),
        _changes(api.ANSWER_TASK, lambda c, task, a: actions.answer(task, act_of(c), a.answer)),
        _changes(api.CANCEL_TASK, _cancel),
        _changes(api.REOPEN_TASK, lambda c, task, a: actions.reopen(task, act_of(c), a.note)),
        _changes(api.ASSIGN_TASK, _assign),
        _changes(api.PRIORITIZE_TASK, _prioritize),
        # Serialized, since two concurrent links could form a cycle that neither check sees.
        _changes(api.BLOCK_TASK, _block, one_at_a_time=True),
        _changes(api.UNBLOCK_TASK, _unblock),
        _changes(api.SUMMARIZE_TASK, _summarize),
    ]


def _changes(
    operation: Operation[Arguments, TaskView],
    change: Callable[[Call, Task, Arguments], None],
    *,
    by_any_member: bool = False,
    one_at_a_time: bool = False,
) -> Handler:
    def run(call: Call, arguments: Arguments) -> bytes:
        if one_at_a_time:
            lock_tenant(call)
        task = enter_task(call, arguments.id)
        if not by_any_member:
            check_may_manage(call, task)
        if attempts.has_lapsed(task, call.at):
            attempts.lapse(task)
        change(call, task, arguments)
        dependencies.save_and_propagate(call.db, task, call.at)
        return view_of(task, call.at)

    return handles(operation, run)


def _cancel(call: Call, task: Task, cancellation: api.Noted) -> None:
    if task.team is None and task.cause is Cause.HELD_ELSEWHERE:
        raise Conflict(
            f"{task.name} is a contract's, and this would not stop its worker. Use "
            "`sync-hermes delegate cancel`."
        )
    actions.cancel(task, act_of(call), cancellation.note)


def _review(call: Call, task: Task, review: api.Review) -> None:
    actions.review(task, act_of(call), review.verdict, review.note, review.attempt)


def _publish(call: Call, task: Task, publication: api.Publication) -> None:
    record = NewEvidence(kind=EvidenceKind.PUBLICATION, **publication.model_dump(exclude={"id"}))
    actions.publish(task, act_of(call), record)


def _assign(call: Call, task: Task, assignment: api.Assignment) -> None:
    actions.assign(task, act_of(call), member_named(call, task.team, assignment.assignee))


def _prioritize(call: Call, task: Task, new: api.NewPriority) -> None:
    actions.prioritize(task, act_of(call), new.priority)


def _block(call: Call, task: Task, dependency: api.Dependency) -> None:
    actions.check_can_wait(task)
    [blocker] = lock_blockers(call, [dependency.blocker])
    graph = dependencies.blocking_graph(call.db, task.team.id if task.team else 0)
    if blocker.id in graph[task.id]:
        return
    graph[task.id].add(blocker.id)
    if cycle := dependencies.find_cycle(graph):
        path = " waits for ".join(task_name(task_id) for task_id in cycle[:12])
        raise Conflict(f"That would close a cycle: {path}. Remove one of those links first.")
    dependencies.link(call.db, task, [blocker])
    task.note("linked", act_of(call), f"It depends on {blocker.name}.")


def _unblock(call: Call, task: Task, dependency: api.Dependency) -> None:
    actions.check_can_wait(task)
    other_id, link = number_in(dependency.blocker), task_links.c
    that_link = (link.task_id == task.id) & (link.other_id == other_id) & (link.kind == BLOCKS)
    if not call.db.execute(delete(task_links).where(that_link)).rowcount:
        raise NotFound(f"{task.name} does not depend on '{dependency.blocker}'.")
    task.note("unlinked", act_of(call), f"It no longer depends on {task_name(other_id)}.")


def _summarize(call: Call, task: Task, written: api.OperationalSummary) -> None:
    task.summary = redact(one_line(written.summary))
    task.note("summarized", act_of(call), "")
