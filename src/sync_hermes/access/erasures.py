"""The handles of people who were erased. Only a digest is kept, for imports to leave them out."""

import hashlib
from collections.abc import Collection

from sqlalchemy import delete, select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import erasures
from sync_hermes.core.sql import insert_missing
from sync_hermes.core.text import fold


def note(call: Call, handles: Collection[str]) -> None:
    rows = [{"tenant_id": call.caller.tenant_id, "digest": _digest(one)} for one in handles]
    insert_missing(call.db, erasures, rows)


def among(call: Call, names: Collection[str]) -> set[str]:
    held = select(erasures.c.digest).filter_by(tenant_id=call.caller.tenant_id)
    digests = set(call.db.scalars(held))
    return {name for name in names if _digest(name) in digests} if digests else set()


def lift(call: Call, handle: str) -> bool:
    that = delete(erasures).filter_by(tenant_id=call.caller.tenant_id, digest=_digest(handle))
    return bool(call.db.execute(that).rowcount)


def _digest(handle: str) -> str:
    """A choice may cite `name` as `@name`."""
    return hashlib.sha256(f"erased:{fold(handle).lstrip('@')}".encode()).hexdigest()
