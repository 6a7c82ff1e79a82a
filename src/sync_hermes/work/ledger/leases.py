"""Finds the next task to lease, and ends expired leases.

A lease is invalid from the instant it expires. The task's state is updated at the next claim or
read in its tenant, so no background sweep is needed.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from sync_hermes.core.sql import driver_time, run_on_driver
from sync_hermes.work.ledger import attempts, store
from sync_hermes.work.ledger.dependencies import save_and_propagate
from sync_hermes.work.ledger.task import Task

# The ORDER BY makes PostgreSQL use the index instead of scanning for an early match.
_LAPSED = "t.lease_expires_at <= ? AND t.tenant_id = ? ORDER BY t.lease_expires_at"
_BATCH_SIZE = 200


def end_lapsed(db: Connection, tenant_id: int, now: datetime) -> None:
    values = [driver_time(db, now), tenant_id]
    # Check without a lock first, so that a read with nothing to expire writes nothing.
    while run_on_driver(db, f"SELECT 1 FROM tasks t WHERE {_LAPSED} LIMIT 1", values):
        lapsed = store.find(
            db, f"{_LAPSED} LIMIT {_BATCH_SIZE}", values, lock=True, skip_locked=True
        )
        for task in store.with_history(db, lapsed):
            attempts.lapse(task)
            save_and_propagate(db, task, now)
        if len(lapsed) < _BATCH_SIZE:
            return


def lock_next(
    db: Connection, tenant_id: int, now: datetime, where: str, values: Sequence[object]
) -> Task | None:
    """Locks the most urgent, then oldest, matching open task. Skips tasks locked by others."""
    ready = (
        "t.state = 'open' AND t.tenant_id = ? AND (t.not_before IS NULL OR t.not_before <= ?)"
        f" AND {where} ORDER BY t.priority, t.id LIMIT 1"
    )
    values = [tenant_id, driver_time(db, now), *values]
    found = store.with_history(db, store.find(db, ready, values, lock=True, skip_locked=True))
    return found[0] if found else None
