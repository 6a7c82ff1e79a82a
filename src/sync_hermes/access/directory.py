"""Finds and creates tenants, people and teams by their handles.

An alias resolves to its person, so a merged handle is never created again. An alias from an admin's
merge resolves only in calls about its team.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, exists, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import aliases, members, people, team_aliases, teams, tenants
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, insert_missing
from sync_hermes.core.text import fold


def ensure_tenant(db: Connection, handle: str, at: datetime) -> int:
    find = select(tenants.c.id).where(tenants.c.folded == fold(handle))
    if db.scalar(find) is None:
        insert_missing(db, tenants, [{"handle": handle, "folded": fold(handle), "created_at": at}])
    return int(db.execute(find).scalar_one())


def lock_tenant(call: Call) -> None:
    """Locks the tenant until the call ends. Other calls that take this lock wait.

    An update that changes nothing takes both PostgreSQL's row lock and SQLite's write lock.
    """
    mine = tenants.c.id == call.caller.tenant_id
    call.db.execute(update(tenants).where(mine).values(created_at=tenants.c.created_at))
    check, call.when_locked = call.when_locked, None
    if check:
        check()


def find_person(call: Call, handle: str) -> Named | None:
    return find_people(call, [handle]).get(fold(handle))


def find_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """Returns the people who exist, keyed by the folded handle or alias that was given."""
    return _find(call, people, handles) | find_aliased(call, handles)


def find_aliased(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """Returns the person for each of `handles` that is an alias, keyed by the folded alias."""
    return {
        folded: Named(*person)
        for listed in _aliases_in_force(call)
        for part in chunks({fold(handle) for handle in handles})
        for folded, *person in call.db.execute(listed.where(listed.selected_columns[0].in_(part)))
    }


def with_aliases(call: Call, by_handle: Mapping[str, Named]) -> dict[str, Named]:
    """Returns `by_handle` with each person's folded aliases added as keys."""
    by_id = {one.id: one for one in by_handle.values()}
    rows = (row for listed in _aliases_in_force(call) for row in call.db.execute(listed))
    return {**by_handle, **{folded: by_id[id_] for folded, id_, _ in rows if id_ in by_id}}


def has_handle(call: Call, handle: str) -> ColumnElement[bool]:
    """SQL condition on `people`: this is the person's handle, or one of their aliases."""
    person = find_person(call, handle)
    return people.c.id == (person.id if person else 0)


def _aliases_in_force(call: Call) -> list[Select[*tuple[Any, ...]]]:
    """Returns queries of (folded alias, person id, handle). The team's is last, so it overrides."""

    def listed(table: Table) -> Select[*tuple[Any, ...]]:
        return select(table.c.folded, people.c.id, people.c.handle).join_from(table, people)

    of_the_tenant = listed(aliases).where(aliases.c.tenant_id == call.caller.tenant_id)
    if (team := call.target.team) is None:
        return [of_the_tenant]
    # A team alias never hides a member who has that name as their own handle.
    namesake = people.alias()
    is_a_members = exists().where(
        namesake.c.tenant_id == call.caller.tenant_id,
        namesake.c.folded == team_aliases.c.folded,
        members.c.team_id == team.id,
        members.c.person_id == namesake.c.id,
    )
    of_the_team = listed(team_aliases).where(team_aliases.c.team_id == team.id, ~is_a_members)
    return [of_the_tenant, of_the_team]


def find_team(call: Call, handle: str) -> Named | None:
    return _find(call, teams, [handle]).get(fold(handle))


def ensure_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """Creates any missing people.

    Returns all, keyed by the folded handle or alias that was given.
    """
    aliased = find_aliased(call, handles)
    return aliased | _ensure(call, people, [one for one in handles if fold(one) not in aliased])


def ensure_team(call: Call, handle: str) -> Named:
    return _ensure(call, teams, [handle])[fold(handle)]


def _find(call: Call, table: Table, handles: Collection[str]) -> dict[str, Named]:
    in_tenant = select(table.c.folded, table.c.id, table.c.handle).where(
        table.c.tenant_id == call.caller.tenant_id
    )
    return {
        row.folded: Named(row.id, row.handle)
        for part in chunks({fold(handle) for handle in handles})
        for row in call.db.execute(in_tenant.where(table.c.folded.in_(part)))
    }


def _ensure(call: Call, table: Table, handles: Collection[str]) -> dict[str, Named]:
    found = _find(call, table, handles)
    missing = [handle for handle in handles if fold(handle) not in found]
    new = {"tenant_id": call.caller.tenant_id, "created_at": call.at}
    insert_missing(call.db, table, [{**new, "handle": h, "folded": fold(h)} for h in missing])
    return found | _find(call, table, missing)
