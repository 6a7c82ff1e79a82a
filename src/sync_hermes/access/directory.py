"""Finding and creating tenants, people and teams by their handles."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, Table, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people, teams, tenants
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
    return _find(call, people, [handle]).get(fold(handle))


def find_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """Those who exist, by folded handle."""
    return _find(call, people, handles)


def find_team(call: Call, handle: str) -> Named | None:
    return _find(call, teams, [handle]).get(fold(handle))


def ensure_people(call: Call, handles: Collection[str]) -> dict[str, Named]:
    """All of them, by folded handle."""
    return _ensure(call, people, handles)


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
