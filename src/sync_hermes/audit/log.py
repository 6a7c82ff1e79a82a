"""Writing the log."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.access.call import Caller, Target
from sync_hermes.core.sql import driver_time, marks, run_on_driver

OK = "ok"
ANONYMOUS = "anonymous"

_COLUMNS = (
    "at, id, surface, operation, outcome, tenant_id, caller_kind, caller_id, key_id,"
    " service_key_id, person_id, team_id, object_id"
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
    moment = driver_time(db, at)
    values: list[object] = []
    for *call, caller, target in entries:
        values += (moment, *call, *_who(caller), *_what(target))
    rows = marks(len(entries), len(values) // len(entries))
    run_on_driver(db, f"INSERT INTO audit_log ({_COLUMNS}) VALUES {rows}", values)


def _who(caller: Caller | None) -> tuple[object, ...]:
    if caller is None:
        return None, ANONYMOUS, None, None, None
    person_id = caller.person and caller.person.id
    return caller.tenant_id, str(caller.kind), person_id, caller.key_id, caller.service_key_id


def _what(target: Target) -> tuple[object, ...]:
    return target.person and target.person.id, target.team and target.team.id, target.object_id
