"""Workflows: plans of dependent steps, each of which becomes a ledger task."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import RowMapping, Select, func, insert, select

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import authorize_team
from sync_hermes.access.tables import teams
from sync_hermes.api.ledger import workflows as api
from sync_hermes.api.ledger.models import State
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import page_of
from sync_hermes.work.ledger import actions, dependencies, states, store
from sync_hermes.work.ledger.creation import act_of, new_task
from sync_hermes.work.ledger.instances import checked_origin
from sync_hermes.work.ledger.leases import end_lapsed
from sync_hermes.work.ledger.replies import summary_of
from sync_hermes.work.ledger.tables import task_links, tasks, workflows
from sync_hermes.work.ledger.task import Task, number_in, task_name, workflow_name
from sync_hermes.work.ledger.visibility import check_may_manage

_BY_URGENCY = (
    states.FAILED,
    states.NEEDS_INPUT,
    states.NEEDS_REVIEW,
    states.RUNNING,
    states.CLAIMED,
    states.OPEN,
    states.BLOCKED,
    states.CANCELLED,
    states.COMPLETED,
)
_ITS_STEPS = "t.workflow_id = ? ORDER BY t.id"


def handlers() -> list[Handler]:
    return [
        handles(api.START_WORKFLOW, start_workflow),
        handles(api.GET_WORKFLOW, get_workflow),
        handles(api.LIST_WORKFLOWS, list_workflows),
        handles(api.CANCEL_WORKFLOW, cancel_workflow),
    ]


def start_workflow(call: Call, new: api.NewWorkflow) -> api.Workflow:
    steps, origin = _in_order(new.steps), checked_origin(call, new.origin)
    if new.idempotency_key:
        lock_tenant(call)
        same_key = select(workflows).filter_by(
            team_id=call.team.id, idempotency_key=new.idempotency_key
        )
        if before := call.db.execute(same_key).first():
            if before.request_digest != new.digest():
                name = workflow_name(before.id)
                raise Conflict(f"That idempotency key started {name}, another plan. Use a new key.")
            return get_workflow(call, api.WorkflowId(id=workflow_name(before.id)))

    row = {
        "title": new.title,
        "idempotency_key": new.idempotency_key,
        "request_digest": new.digest(),
        "created_at": call.at,
    }
    started = insert(workflows).values(team_id=call.team.id, **row).returning(workflows.c.id)
    workflow_id = call.db.execute(started).scalar_one()
    made: dict[str, Task] = {}
    for step in steps:
        task = made[step.name] = new_task(call, step, origin)
        task.workflow_id, task.step = workflow_id, step.name
        store.insert(call.db, task)
        dependencies.link(call.db, task, [made[name] for name in step.depends_on])
        dependencies.save_and_propagate(call.db, task, call.at)
    return get_workflow(call, api.WorkflowId(id=workflow_name(workflow_id)))


def _in_order(steps: Sequence[api.Step]) -> list[api.Step]:
    by_name = {step.name: step for step in steps}
    for name, count in Counter(step.name for step in steps).items():
        if count > 1:
            raise Invalid(f"Two steps are named '{name}'. Give each a name of its own.")
    graph = {step.name: step.depends_on for step in steps}
    for step in steps:
        if unknown := [name for name in step.depends_on if name not in by_name]:
            raise Invalid(f"Step '{step.name}' depends on '{unknown[0]}', which is no step's name.")
    if cycle := dependencies.find_cycle(graph):
        raise Invalid(f"The steps form a cycle: {' waits for '.join(cycle[:12])}.")
    return [by_name[name] for name in dependencies.blockers_first(graph)]


def get_workflow(call: Call, named: api.WorkflowId) -> api.Workflow:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    row = _enter(call, named.id)
    steps = store.find(call.db, _ITS_STEPS, [row["id"]])
    names = {task.id: task.step for task in steps}
    after = defaultdict(list)
    linked = select(task_links).where(task_links.c.task_id.in_(names)).order_by("other_id")
    for link in call.db.execute(linked):
        after[link.task_id].append(names.get(link.other_id) or task_name(link.other_id))
    return api.Workflow(
        **_summary(row, Counter(task.state for task in steps)),
        steps=[
            api.WorkflowStep(**summary_of(task, call.at), after=after[task.id]) for task in steps
        ],
    )


def list_workflows(call: Call, query: api.WorkflowQuery) -> api.Workflows:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    listed = _visible(call).order_by(workflows.c.id.desc())
    if query.team:
        authorize_team(call, query.team)
        listed = listed.where(teams.c.id == call.team.id)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    counts: dict[int, Counter[State]] = {row["id"]: Counter() for row in rows}
    of_each = (tasks.c.workflow_id, tasks.c.state)
    counted = select(*of_each, func.count()).where(of_each[0].in_(counts)).group_by(*of_each)
    for workflow_id, state, count in call.db.execute(counted):
        counts[workflow_id][State(state)] = count
    found = [api.WorkflowSummary(**_summary(row, counts[row["id"]])) for row in rows]
    return api.Workflows(workflows=found, total=total)


def cancel_workflow(call: Call, named: api.WorkflowId) -> api.Workflow:
    steps = store.find(call.db, _ITS_STEPS, [_enter(call, named.id)["id"]], lock=True)
    check_may_manage(call, steps[0])
    # Last step first, so that no step is marked as blocked just before it is cancelled.
    for step in reversed(steps):
        [task] = store.lock(call.db, [step.id])
        if not task.state.is_finished:
            actions.cancel(task, act_of(call), "Its workflow was cancelled.")
            dependencies.save_and_propagate(call.db, task, call.at)
    return get_workflow(call, named)


def _visible(call: Call) -> Select[*tuple[Any, ...]]:
    own, tenant_id = call.caller.person, call.caller.tenant_id
    theirs = teams.c.id.in_(membership.teams_of(own)) if own else teams.c.tenant_id == tenant_id
    return select(workflows, teams.c.handle).join_from(workflows, teams).where(theirs)


def _enter(call: Call, name: str) -> RowMapping:
    wanted = _visible(call).where(workflows.c.id == number_in(name, "w"))
    row = call.db.execute(wanted).mappings().first()
    if row is None:
        raise NotFound(f"No workflow '{name}' is visible to you. See `sync-hermes workflow list`.")
    call.target.team = Named(row["team_id"], row["handle"])
    call.target.object_id = workflow_name(row["id"])
    return row


def _summary(row: RowMapping, counts: Counter[State]) -> dict[str, Any]:
    return {
        "id": workflow_name(row["id"]),
        "team": row["handle"],
        "title": row["title"],
        "state": next(state for state in _BY_URGENCY if counts[state]),
        "counts": counts,
        "created_at": row["created_at"],
    }
