"""Appends entries to the audit log."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.access.audit import chain
from sync_hermes.access.call import Caller, Target
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sql import driver_time, is_duplicate, marks, run_on_driver, write_on_driver

OK = "ok"
ANONYMOUS = "anonymous"

_INSERT = f"INSERT INTO audit_log (seq, at, hash, {', '.join(chain.COLUMNS)}) VALUES "
# This locks the head row until the commit. So appending must be a call's last step.
_RESERVE = (
    f"INSERT INTO audit_head (id, seq, hash) VALUES (1, ?, '{chain.GENESIS}') ON CONFLICT (id)"
    " DO UPDATE SET seq = audit_head.seq + excluded.seq RETURNING seq, hash"
)
_PAST_ITS_HEAD = (
    "The audit log was altered: it has a row past its own head, so nothing can be logged or "
    "carried out. The operator should follow 'Verifying it' in docs/running/security.md."
)


class Entry(NamedTuple):
    id: str
    surface: str
    operation: str
    outcome: str
    caller: Caller | None
    target: Target


def append(db: Connection, at: datetime, entries: Sequence[Entry]) -> None:
    """Adds the rows to the connection's transaction."""
    if not entries:
        return
    [(last, hash_)] = run_on_driver(db, _RESERVE, [len(entries)])
    moment, stamp = driver_time(db, at), chain.stamp(at.astimezone(UTC))
    values: list[object] = []
    for seq, (*call, caller, target) in enumerate(entries, last - len(entries) + 1):
        row = (*call, *_who(caller), *_what(target))
        hash_ = chain.row_hash(hash_, seq, stamp, row)
        values += (seq, moment, hash_, *row)
    rows = marks(len(entries), len(values) // len(entries))
    try:
        write_on_driver(db, [(_INSERT + rows, values), ("UPDATE audit_head SET hash = ?", [hash_])])
    except db.dialect.loaded_dbapi.IntegrityError as error:
        if not is_duplicate(error):
            raise
        raise Unavailable(_PAST_ITS_HEAD) from None


def _who(caller: Caller | None) -> tuple[object, ...]:
    if caller is None:
        return None, ANONYMOUS, None, None, None
    person_id = caller.person and caller.person.id
    return caller.tenant_id, str(caller.kind), person_id, caller.key_id, caller.service_key_id


def _what(target: Target) -> tuple[object, ...]:
    return target.person and target.person.id, target.team and target.team.id, target.object_id
