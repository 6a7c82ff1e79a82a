"""Permissions: a task's team can see it, and only its requester or an admin can manage it."""

from sqlalchemy import ColumnElement

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.api.access_rules import Role
from sync_hermes.core.errors import Forbidden, Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.work.ledger import store
from sync_hermes.work.ledger.tables import tasks
from sync_hermes.work.ledger.task import Task, number_in

IN_OWN_TEAM = "EXISTS (SELECT 1 FROM members WHERE team_id = t.team_id AND person_id = ?)"


def find_visible(call: Call, name: str, *, lock: bool) -> Task:
    own = call.caller.person
    where, whose = (IN_OWN_TEAM, own.id) if own else ("t.tenant_id = ?", call.caller.tenant_id)
    found = store.find(call.db, f"t.id = ? AND {where}", [number_in(name), whose], lock=lock)
    if not found:
        raise NotFound(f"No task '{name}' is visible to you. `sync-hermes task list` shows yours.")
    return store.with_history(call.db, found)[0]


def enter_task(call: Call, name: str, *, lock: bool = True) -> Task:
    """Loads a task that the caller may see, and records it as the call's target."""
    return as_target(call, find_visible(call, name, lock=lock))


def as_target(call: Call, task: Task) -> Task:
    call.target.team, call.target.object_id = task.team, task.name
    return task


def visible_tasks(call: Call) -> ColumnElement[bool]:
    own = call.caller.person
    if own is None:
        return tasks.c.tenant_id == call.caller.tenant_id
    return tasks.c.team_id.in_(membership.teams_of(own))


def check_may_manage(call: Call, task: Task) -> None:
    own = call.caller.person
    if own is None or own == task.requester:
        return
    role = task.team and membership.role_of(call, task.team, own)
    if not (role and role.covers(Role.ADMIN)):
        raise Forbidden(f"Only the requester of {task.name}, or an admin of its team, may do that.")


def member_named(call: Call, team: Named | None, handle: str | None) -> Named | None:
    if handle is None:
        return None
    person = directory.find_person(call, handle)
    if not (person and team and membership.role_of(call, team, person)):
        raise Invalid(f"'{handle}' is no member of the task's team, and so cannot be its assignee.")
    return person
