"""Handlers for a worker: claiming a task, and the calls that need its lease."""

from collections.abc import Callable
from typing import TypeVar

from pydantic_core import to_json

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_team
from sync_hermes.api.ledger import work as api
from sync_hermes.api.ledger.models import State
from sync_hermes.api.ledger.models import Task as TaskView
from sync_hermes.api.operation import Operation
from sync_hermes.work.ledger import attempts, dependencies, workers
from sync_hermes.work.ledger.capabilities import covered_by, names_in
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.leases import end_lapsed, lock_next
from sync_hermes.work.ledger.replies import fields_of, view_of
from sync_hermes.work.ledger.task import Act, Task
from sync_hermes.work.ledger.visibility import IN_OWN_TEAM, as_target, enter_task

Arguments = TypeVar("Arguments", bound=api.Leased)


def handlers() -> list[Handler]:
    return [
        handles(api.CLAIM_TASK, claim_task),
        _leased(api.HEARTBEAT_TASK, lambda t, act, a: attempts.heartbeat(t, act, a.lease_seconds)),
        _leased(api.ADD_TASK_EVIDENCE, attempts.add_evidence),
        _leased(api.SUBMIT_TASK, _submit),
        _leased(
            api.FAIL_TASK, lambda t, act, a: attempts.fail(t, act, a.error, a.permanent, a.cause)
        ),
        _leased(api.ASK_ON_TASK, lambda t, act, a: attempts.ask(t, act, a.question)),
    ]


def claim_task(call: Call, query: api.ClaimQuery) -> api.Claim | bytes:
    assert call.caller.person
    capabilities, health = workers.capabilities_and_health(call)
    if health != api.Health.HEALTHY:
        why_not = f"This worker is {health}. Report it healthy to get tasks again."
        return api.Claim(task=None, lease=None, why_not=why_not)

    capable, held = covered_by("t.capabilities", capabilities)
    where = f"{IN_OWN_TEAM} AND (t.assignee_id IS NULL OR t.assignee_id = ?) AND {capable}"
    values: list[object] = [call.caller.person.id, call.caller.person.id, *held]
    if query.team:
        authorize_team(call, query.team)
        where, values = f"{where} AND t.team_id = ?", [*values, call.team.id]
    if query.task:
        wanted = enter_task(call, query.task, lock=False)
        where, values = f"{where} AND t.id = ?", [*values, wanted.id]

    end_lapsed(call.db, call.caller.tenant_id, call.at)
    task = lock_next(call.db, call.caller.tenant_id, call.at, where, values)
    if task is None:
        why_not = "Nothing is open that is yours to take and within this worker's capabilities."
        if query.task:
            why_not = _obstacle(call, enter_task(call, query.task, lock=False), capabilities)
        return api.Claim(task=None, lease=None, why_not=why_not)
    lease = attempts.claim(task, act_of(call), query.lease_seconds)
    dependencies.save_and_propagate(call.db, task, call.at)
    claimed = fields_of(as_target(call, task), call.at)
    return to_json({"task": claimed, "lease": lease, "why_not": None})


def _obstacle(call: Call, task: Task, capabilities: str) -> str:
    if task.state is not State.OPEN:
        return f"{task.name} is {task.state}."
    if task.assignee and task.assignee != call.caller.person:
        return f"{task.name} is assigned to {task.assignee.handle}."
    if lacking := sorted(set(names_in(task.capabilities)) - set(names_in(capabilities))):
        return f"{task.name} needs {', '.join(lacking)}. Register that, if this worker has it."
    if task.not_before and task.not_before > call.at:
        return f"{task.name} backs off until {task.not_before:%H:%M:%S} UTC."
    return f"Another call is changing {task.name}. Try again."


def _leased(
    operation: Operation[Arguments, TaskView], change: Callable[[Task, Act, Arguments], None]
) -> Handler:
    def run(call: Call, arguments: Arguments) -> bytes:
        task = enter_task(call, arguments.id)
        # Check the lease at the call's start time, so that waiting for the lock cannot expire it.
        attempts.check_lease(task, Act(call.caller.person, call.at), arguments.lease)
        change(task, act_of(call), arguments)
        dependencies.save_and_propagate(call.db, task, call.at)
        return view_of(task, call.at)

    return handles(operation, run)


def _submit(task: Task, act: Act, submission: api.Submission) -> None:
    for evidence in submission.evidence:
        attempts.add_evidence(task, act, evidence)
    attempts.submit(task, act, submission.note)
