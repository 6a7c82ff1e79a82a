"""Locks that admit one process at a time, for work that is too long to hold a lock on the data."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from sync_hermes.core.database import Database
from sync_hermes.core.sql import is_sqlite


class Lock(NamedTuple):
    file: str  # The lock file in the home, for a SQLite store.
    number: int  # The advisory lock's number, for PostgreSQL.


UPGRADE_LOCK = Lock("turn.lock", 0x53594E44)
PROVE_LOCK = Lock("prove.lock", 0x53594E50)


@contextmanager
def process_lock(database: Database, home: Path, lock: Lock = UPGRADE_LOCK) -> Iterator[None]:
    """Waits for the lock. It blocks no ordinary call, and is released if the process dies."""
    with database.connect() as db:
        if is_sqlite(db):
            with locked_file(home / lock.file):
                yield
        else:
            db.execute(select(func.pg_advisory_xact_lock(lock.number)))
            yield


@contextmanager
def locked_file(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Locks a file, and yields whether it got the lock. It uses SQLite, to work on any platform."""
    if not path.exists():  # Closing a file would release this process's lock on it.
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=int(wait), isolation_level=None)) as lock:
        while not lock.in_transaction:  # Short waits, so that Ctrl-C can interrupt.
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise
                if not wait:
                    break
        yield lock.in_transaction
