"""The waiting list: the tasks, and items from other features, that need a person's attention."""

from collections.abc import Callable

from sqlalchemy import ColumnElement, case, exists, select, update

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import members
from sync_hermes.api.access_rules import Role
from sync_hermes.api.ledger import waiting as api
from sync_hermes.core.sql import page_of
from sync_hermes.work.ledger import states, store
from sync_hermes.work.ledger.leases import end_lapsed
from sync_hermes.work.ledger.stuck import stuck_tasks
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import number_in, task_name
from sync_hermes.work.ledger.wording import memory_writeback, waiting_text

# Another feature's waiting items: takes a limit and an offset, and returns a page and the total.
AlsoWaiting = Callable[[Call, int, int], tuple[list[api.WaitingItem], int]]


def handlers(*also: AlsoWaiting) -> list[Handler]:
    def get_waiting(call: Call, query: api.WaitingQuery) -> api.Waiting:
        found = _waiting_tasks(call, query)
        for more in also:
            room, to_skip = query.limit - len(found.items), max(query.offset - found.total, 0)
            items, total = more(call, room, to_skip)
            found = api.Waiting(items=found.items + items, total=found.total + total)
        return found

    return [handles(api.GET_WAITING, get_waiting), handles(api.DISMISS_WAITING, dismiss_waiting)]


def _waiting_tasks(call: Call, query: api.WaitingQuery) -> api.Waiting:
    end_lapsed(call.db, call.caller.tenant_id, call.at)
    kinds = _kinds(call)
    rank = case(*((condition, rank) for rank, condition in enumerate(kinds.values())))
    listed = (
        select(tasks.c.id, rank.label("rank"))
        .where(_in_their_teams(call), rank.is_not(None))
        .order_by("rank", tasks.c.priority, tasks.c.changed_at.desc(), tasks.c.id)
    )
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    kind_of = {row["id"]: list(kinds)[row["rank"]] for row in rows}
    items = [
        api.WaitingItem(
            id=task.name,
            kind=kind_of[task.id],
            team=task.team.handle if task.team else "",
            since=task.changed_at,
            text=waiting_text(task, kind_of[task.id]),
            memory_writeback=memory_writeback(task),
        )
        for task in store.with_history(call.db, store.by_ids(call.db, list(kind_of)))
    ]
    return api.Waiting(items=items, total=total)


def dismiss_waiting(call: Call, dismissal: api.Dismissal) -> api.Dismissed:
    """Dismisses stuck and finished tasks. Questions and reviews stay until they are dealt with."""
    kinds = _kinds(call)
    named = tasks.c.id.in_([number_in(name) for name in dismissal.ids])
    dismissed = call.db.scalars(
        update(tasks)
        .where(named, _in_their_teams(call), kinds["stuck"] | kinds["finished"])
        .values(dismissed=True)
        .returning(tasks.c.id)
    )
    return api.Dismissed(dismissed=[task_name(task_id) for task_id in sorted(dismissed)])


def _in_their_teams(call: Call) -> ColumnElement[bool]:
    return tasks.c.team_id.in_(membership.teams_of(call.person))


def _kinds(call: Call) -> dict[str, ColumnElement[bool]]:
    """Returns the condition for each kind of waiting task, most urgent first."""
    task, me = tasks.c, call.person.id
    in_team = members.c.team_id == task.team_id
    # A task from the operator or a former member goes to the admins, or to all if there are none.
    orphaned = ~exists().where(in_team, members.c.person_id == task.requester_id)
    has_admin = exists().where(in_team, members.c.role != Role.MEMBER)
    adopts = task.team_id.in_(membership.teams_run_by(call.person)) | ~has_admin
    theirs = (task.requester_id == me) | (orphaned & adopts)
    news = theirs & ~task.dismissed
    # A requester who did the work cannot review it, so every other member is asked.
    to_review = (task.worker_id != me) & (theirs | orphaned | (task.requester_id == task.worker_id))
    return {
        "question": theirs & (task.state == states.NEEDS_INPUT),
        "review": to_review & (task.state == states.NEEDS_REVIEW) & task.cause.is_(None),
        "stuck": news & stuck_tasks(call.at),
        "finished": news & task.state.in_([states.COMPLETED, states.CANCELLED]),
    }
