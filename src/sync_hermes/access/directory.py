"""Finding and creating tenants, people and teams by their handles.

An alias finds its person, so nothing creates a merged handle anew.
"""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import aliases, people, teams, tenants
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, insert_missing
from sync_hermes.core.text import fold


def ensure_tenant(db: Connection, handle: str, at: datetime) -> int:
    find = select(tenants.c.id).where(tenants.c.folded == fold(handle))
    if db.scalar(find) is None:
        insert_missing(db, tenants, [{"handle": handle, "folded": fold(handle), "created_at": at}])
    return int(db.execute(find).scalar_one())


def lock_tenant(call: Call) -> None:
    """Until the call ends, what it reads stays true: other callers of this wait their turn.

    An update that changes nothing takes PostgreSQL's row lock and SQLite's write lock alike.
    """
    mine = tenants.c.id == call.caller.tenant_id
    call.db.execute(update(tenants).where(mine).values(created_at=tenants.c.created_at))


def find_person(call: Call, handle: str) -> Named | None:
    return find_people(call, [handle]).get(fold(handle))


def find_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """Those who exist, by the folded handle or alias that was given."""
    found = _find(call, people, handles)
    return found | find_aliased(call, [handle for handle in handles if fold(handle) not in found])


def find_aliased(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """For each of these that is an alias, folded, its person."""
    in_tenant = (
        select(aliases.c.folded, people.c.id, people.c.handle)
        .join_from(aliases, people)
        .where(aliases.c.tenant_id == call.caller.tenant_id)
    )
    return {
        row.folded: Named(row.id, row.handle)
        for part in chunks({fold(handle) for handle in handles})
        for row in call.db.execute(in_tenant.where(aliases.c.folded.in_(part)))
    }


def with_aliases(call: Call, by_handle: Mapping[str, Named]) -> dict[str, Named]:
    """The same people, by their folded aliases too."""
    by_id = {one.id: one for one in by_handle.values()}
    listed = select(*aliases.c["folded", "person_id"]).filter_by(tenant_id=call.caller.tenant_id)
    found = {folded: by_id[id_] for folded, id_ in call.db.execute(listed) if id_ in by_id}
    return {**by_handle, **found}


def goes_by(handle: str) -> ColumnElement[bool]:
    """Of the person in the outer query: this is their handle, or an alias of theirs."""
    aliased = select(aliases.c.person_id).filter_by(folded=fold(handle))
    return (people.c.folded == fold(handle)) | people.c.id.in_(aliased)


def find_team(call: Call, handle: str) -> Named | None:
    return _find(call, teams, [handle]).get(fold(handle))


def ensure_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """All of them, by the folded handle or alias that was given."""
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
