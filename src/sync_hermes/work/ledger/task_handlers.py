"""Creating and reading tasks."""

from collections.abc import Sequence

from sqlalchemy import func, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import has_handle
from sync_hermes.access.permissions import authorize_team
from sync_hermes.access.tables import people
from sync_hermes.api.ledger import tasks as api
from sync_hermes.api.ledger.models import AboutTask, State, TaskSummary
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.sql import page_of
from sync_hermes.work.ledger import dependencies, store
from sync_hermes.work.ledger.creation import new_task
from sync_hermes.work.ledger.instances import checked_origin
from sync_hermes.work.ledger.leases import end_lapsed
from sync_hermes.work.ledger.replies import summary_of, view_of
from sync_hermes.work.ledger.stuck import stuck_tasks
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task, number_in
from sync_hermes.work.ledger.visibility import as_target, enter_task, find_visible, visible_tasks


def handlers() -> list[Handler]:
    return [
        handles(api.CREATE_TASK, create_task),
        handles(api.GET_TASK, get_task),
        handles(api.LIST_TASKS, list_tasks),
    ]


def create_task(call: Call, new: api.NewTask) -> bytes:
    task = new_task(call, new, checked_origin(call, new.origin))
    task.idempotency_key, task.request_digest = new.idempotency_key, new.digest()
    blockers = lock_blockers(call, new.depends_on)
    if not store.insert(call.db, task):
        return _created_before(call, new)
    if blockers:
        dependencies.link(call.db, task, blockers)
        dependencies.save_and_propagate(call.db, task, call.at)
    return view_of(as_target(call, task), call.at)


def lock_blockers(call: Call, names: Sequence[str]) -> list[Task]:
    in_order = sorted({number_in(name): name for name in names}.items())
    blockers = [find_visible(call, name, lock=True) for _, name in in_order]
    if strays := [blocker.name for blocker in blockers if blocker.team != call.target.team]:
        raise Invalid(f"{strays[0]} is another team's. A task depends only on its own team's.")
    return blockers


def _created_before(call: Call, new: api.NewTask) -> bytes:
    where = "t.team_id = ? AND t.idempotency_key = ?"
    [before] = store.find(call.db, where, [call.team.id, new.idempotency_key])
    if before.request_digest != new.digest():
        raise Conflict(f"That idempotency key made {before.name}, another task. Use a new key.")
    return get_task(call, AboutTask(id=before.name))


def get_task(call: Call, named: AboutTask) -> bytes:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    task = enter_task(call, named.id, lock=call.locks_reads)
    dependencies.load_links(call.db, task)
    return view_of(task, call.at)


def list_tasks(call: Call, query: api.TaskQuery) -> api.Tasks:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    is_job = tasks.c.job.is_not(None)
    listed = select(tasks.c.id).where(visible_tasks(call), is_job if query.jobs else ~is_job)
    if query.team:
        authorize_team(call, query.team)
        listed = listed.where(tasks.c.team_id == call.team.id)
    if query.priority is not None:
        listed = listed.where(tasks.c.priority == query.priority)
    for part in ("requester", "assignee", "worker"):
        if handle := getattr(query, part):
            named = select(people.c.id).where(has_handle(call, handle))
            listed = listed.where(tasks.c[f"{part}_id"].in_(named))

    stuck = stuck_tasks(call.at)
    counted = listed.with_only_columns(tasks.c.state, func.count(), func.count().filter(stuck))
    by_state = call.db.execute(counted.group_by(tasks.c.state)).all()

    if query.state:
        listed = listed.where(tasks.c.state == query.state)
    if query.unfinished:
        listed = listed.where(tasks.c.state.in_([s for s in State if not s.is_finished]))
    if query.stuck:
        listed = listed.where(stuck)
    rows, total = page_of(call.db, listed.order_by(tasks.c.id.desc()), query.limit, query.offset)
    found = store.by_ids(call.db, [row["id"] for row in rows])
    return api.Tasks(
        tasks=[TaskSummary(**summary_of(task, call.at)) for task in found],
        total=total,
        counts=dict.fromkeys(State, 0) | {state: count for state, count, _ in by_state},
        stuck=sum(count for *_, count in by_state),
    )
