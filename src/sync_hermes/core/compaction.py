"""Rewrites a database's files, so that the bytes of deleted rows are really gone."""

from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import Connection

from sync_hermes.core.retrying import wait_until
from sync_hermes.core.sql import is_sqlite

WAIT_SECONDS = 30.0  # How long to wait for readers that can still see the deleted rows.

# Finds transactions that began before ours, since VACUUM keeps the rows that they can see. One that
# writes has this effect in every database of the server.
_OLDER_TRANSACTIONS = """
    SELECT 1 FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND (
        age(backend_xid) > age(%(ours)s::text::xid)
        OR datname = current_database() AND age(backend_xmin) > age(%(ours)s::text::xid))
"""


def compact(db: Connection, tables: Iterable[str] = ()) -> bool:
    """Vacuums `tables`, or on SQLite all tables, and returns whether that succeeded.

    The connection's open transaction is rolled back.
    """
    db.rollback()
    driver: Any = db.connection.driver_connection
    try:
        return _compact_sqlite(driver) if is_sqlite(db) else _compact_postgresql(driver, tables)
    except db.dialect.loaded_dbapi.Error:  # Most likely the disk has no room for the new file.
        return False


def _compact_sqlite(driver: Any) -> bool:
    """`secure_delete` is not enough: a row that was moved between pages can leave a copy behind."""
    [usual_wait] = driver.execute("PRAGMA busy_timeout").fetchone()
    try:
        driver.execute("VACUUM")
    finally:
        # A checkpoint that waits for a reader blocks every writer, so each try is short.
        driver.execute("PRAGMA busy_timeout = 250")
        try:
            checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"
            is_emptied = _retry_until_timeout(lambda: not driver.execute(checkpoint).fetchone()[0])
        finally:
            driver.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return is_emptied


def _compact_postgresql(driver: Any, tables: Iterable[str]) -> bool:
    from psycopg.errors import LockNotAvailable

    waiting = list(tables)

    def rewrite_waiting() -> bool:
        for table in list(waiting):
            try:
                # ANALYZE too, since the planner's statistics hold samples of the values.
                driver.execute(f'VACUUM (FULL, ANALYZE) "{table}"', prepare=False)
            except LockNotAvailable:
                continue
            waiting.remove(table)
        return not waiting

    driver.autocommit = True
    try:
        # Calls queue up behind a VACUUM that waits for its table, so each try is short.
        driver.execute("SET lock_timeout = 250")
        [ours] = driver.execute("SELECT txid_current() % 4294967296").fetchone()
        older = (_OLDER_TRANSACTIONS, {"ours": str(ours)})
        return _retry_until_timeout(
            lambda: not driver.execute(*older).fetchone()
        ) and _retry_until_timeout(rewrite_waiting)
    finally:
        driver.execute("RESET lock_timeout")
        driver.autocommit = False


def _retry_until_timeout(attempt: Callable[[], bool]) -> bool:
    return wait_until(attempt, WAIT_SECONDS, pauses=[0.25])
