"""Finding the next task to lease, and ending the leases that ran out.

A lease is void from the instant that it expires. The task's state catches up at the next claim or
read in its tenant, so nothing depends on a process that sweeps.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from sync_hermes.core.sql import driver_time, run_on_driver
from sync_hermes.ledger import attempts, store
from sync_hermes.ledger.dependencies import save_and_pass_on
from sync_hermes.ledger.task import Task

# The order makes PostgreSQL use the index, where it would else hope for an early match in a scan.
_LAPSED = "t.lease_expires_at <= ? AND t.tenant_id = ? ORDER BY t.lease_expires_at"
_AT_ONCE = 200


def end_lapsed(db: Connection, tenant_id: int, now: datetime) -> None:
    values = [driver_time(db, now), tenant_id]
    # Looked at first without a lock, so that a read with nothing to do stays a read.
    while run_on_driver(db, f"SELECT 1 FROM tasks t WHERE {_LAPSED} LIMIT 1", values):
        lapsed = store.find(db, f"{_LAPSED} LIMIT {_AT_ONCE}", values, lock=True, skip_locked=True)
        for task in store.with_history(db, lapsed):
            attempts.lapse(task)
            save_and_pass_on(db, task, now)
        if len(lapsed) < _AT_ONCE:
            return


def lock_next(
    db: Connection, tenant_id: int, now: datetime, where: str, values: Sequence[object]
) -> Task | None:
    """The most urgent, then the oldest, of the open tasks that fit. Rivals get the next one."""
    ready = (
        "t.state = 'open' AND t.tenant_id = ? AND (t.not_before IS NULL OR t.not_before <= ?)"
        f" AND {where} ORDER BY t.priority, t.id LIMIT 1"
    )
    values = [tenant_id, driver_time(db, now), *values]
    found = store.with_history(db, store.find(db, ready, values, lock=True, skip_locked=True))
    return found[0] if found else None
