"""Reviewing and steering a task."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import delete

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api.ledger import tasks as api
from sync_hermes.api.ledger.models import BLOCKS, AboutTask, EvidenceKind, NewEvidence
from sync_hermes.api.ledger.models import Task as TaskView
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.redaction import redact
from sync_hermes.core.text import one_line
from sync_hermes.ledger import attempts, dependencies, steering
from sync_hermes.ledger.creation import act_of
from sync_hermes.ledger.graph import find_cycle
from sync_hermes.ledger.tables import task_links
from sync_hermes.ledger.task import Task, number_in, task_name
from sync_hermes.ledger.task_operations import lock_blockers
from sync_hermes.ledger.views import view_of
from sync_hermes.ledger.visibility import check_steers, enter_task, member_named

Arguments = TypeVar("Arguments", bound=AboutTask)


def handlers() -> list[Handler]:
    return [
        _changes(api.REVIEW_TASK, _review, by_any_member=True),
        _changes(api.PUBLISH_TASK, _publish, by_any_member=True),
        _changes(api.ANSWER_TASK, lambda c, task, a: steering.answer(task, act_of(c), a.answer)),
        _changes(api.CANCEL_TASK, lambda c, task, a: steering.cancel(task, act_of(c), a.note)),
        _changes(api.REOPEN_TASK, lambda c, task, a: steering.reopen(task, act_of(c), a.note)),
        _changes(api.ASSIGN_TASK, _assign),
        _changes(api.PRIORITIZE_TASK, _prioritize),
        # Two links that are each harmless can close a cycle together.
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
            check_steers(call, task)
        if attempts.has_lapsed(task, call.at):
            attempts.lapse(task)
        change(call, task, arguments)
        dependencies.save_and_pass_on(call.db, task, call.at)
        return view_of(task, call.at)

    return handles(operation, run)


def _review(call: Call, task: Task, review: api.Review) -> None:
    steering.review(task, act_of(call), review.verdict, review.note, review.attempt)


def _publish(call: Call, task: Task, publication: api.Publication) -> None:
    record = NewEvidence(kind=EvidenceKind.PUBLICATION, **publication.model_dump(exclude={"id"}))
    steering.publish(task, act_of(call), record)


def _assign(call: Call, task: Task, assignment: api.Assignment) -> None:
    steering.assign(task, act_of(call), member_named(call, task.team, assignment.assignee))


def _prioritize(call: Call, task: Task, new: api.NewPriority) -> None:
    steering.prioritize(task, act_of(call), new.priority)


def _block(call: Call, task: Task, dependency: api.Dependency) -> None:
    steering.check_can_wait(task)
    [blocker] = lock_blockers(call, [dependency.blocker])
    graph = dependencies.blocking_graph(call.db, task.team.id if task.team else 0)
    if blocker.id in graph[task.id]:
        return
    graph[task.id].add(blocker.id)
    if cycle := find_cycle(graph):
        path = " waits for ".join(task_name(task_id) for task_id in cycle[:12])
        raise Conflict(f"That would close a cycle: {path}. Remove one of those links first.")
    dependencies.link(call.db, task, [blocker])
    task.note("linked", act_of(call), f"It depends on {blocker.name}.")


def _unblock(call: Call, task: Task, dependency: api.Dependency) -> None:
    steering.check_can_wait(task)
    other_id, link = number_in(dependency.blocker), task_links.c
    that_link = (link.task_id == task.id) & (link.other_id == other_id) & (link.kind == BLOCKS)
    if not call.db.execute(delete(task_links).where(that_link)).rowcount:
        raise NotFound(f"{task.name} does not depend on '{dependency.blocker}'.")
    task.note("unlinked", act_of(call), f"It no longer depends on {task_name(other_id)}.")


def _summarize(call: Call, task: Task, written: api.OperationalSummary) -> None:
    task.summary = redact(one_line(written.summary))
    task.note("summarized", act_of(call), "")
