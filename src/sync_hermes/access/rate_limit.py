"""Counts calls in the store, so that a limit holds across workers and replicas.

A window opens with a bucket's first call and lasts a minute.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Select, delete, select

from sync_hermes.access.tables import rate_windows
from sync_hermes.core.sql import marks, run_on_driver

_WINDOW_MS = 60_000


class CallCount(NamedTuple):
    number: int  # The call's position in its window, from 1.
    seconds_left: int


def count_calls(db: Connection, buckets: Sequence[str], at: datetime) -> list[CallCount]:
    """Counts one call for each entry of `buckets`, in order."""
    if not buckets:
        return []
    now = _milliseconds(at)
    calls = Counter(buckets)
    # Sorted, so that two workers lock the rows in the same order.
    values = [v for bucket in sorted(calls) for v in (bucket, now + _WINDOW_MS, calls[bucket])]
    rows = run_on_driver(
        db,
        f"INSERT INTO rate_windows AS w (bucket, ends_at_ms, calls) VALUES {marks(len(calls), 3)}"
        " ON CONFLICT (bucket) DO UPDATE SET"
        " calls = excluded.calls + CASE WHEN w.ends_at_ms > ? THEN w.calls ELSE 0 END,"
        " ends_at_ms = CASE WHEN w.ends_at_ms > ? THEN w.ends_at_ms ELSE excluded.ends_at_ms END"
        " RETURNING bucket, calls, ends_at_ms",
        [*values, now, now],
    )
    counted = {bucket: total - calls[bucket] for bucket, total, _ in rows}
    seconds_left = {bucket: math.ceil((ends_at - now) / 1000) for bucket, _, ends_at in rows}
    counts = []
    for bucket in buckets:
        counted[bucket] += 1
        counts.append(CallCount(counted[bucket], seconds_left[bucket]))
    return counts


def open_windows(db: Connection, prefix: str, at: datetime) -> list[CallCount]:
    """Returns the current count of each open window whose bucket name starts with `prefix`."""
    now = _milliseconds(at)
    listed = select(*rate_windows.c["calls", "ends_at_ms"]).where(
        rate_windows.c.bucket.startswith(prefix, autoescape=True), rate_windows.c.ends_at_ms > now
    )
    return [CallCount(calls, math.ceil((ends - now) / 1000)) for calls, ends in db.execute(listed)]


def delete_buckets(db: Connection, buckets: Sequence[str | None] | Select[str]) -> None:
    db.execute(delete(rate_windows).where(rate_windows.c.bucket.in_(buckets)))


def delete_closed_windows(db: Connection, at: datetime) -> None:
    closed = (
        select(rate_windows.c.bucket)
        .where(rate_windows.c.ends_at_ms <= _milliseconds(at))
        .with_for_update(skip_locked=True)  # Waiting for another worker's row could deadlock.
    )
    db.execute(delete(rate_windows).where(rate_windows.c.bucket.in_(closed)))


def _milliseconds(at: datetime) -> int:
    return int(at.timestamp() * 1000)
