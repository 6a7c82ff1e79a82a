"""One process at a time, for work too long to hold the store's own locks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from sync_hermes.core.database import Database
from sync_hermes.core.sql import is_sqlite


class Lock(NamedTuple):
    file: str  # Beside a SQLite store.
    number: int  # In PostgreSQL.


UPGRADING = Lock("turn.lock", 0x53594E44)
PROVING = Lock("prove.lock", 0x53594E50)


@contextmanager
def taking_turns(database: Database, home: Path, lock: Lock = UPGRADING) -> Iterator[None]:
    """Waits for the turn. It holds up no call, and a process that dies gives it up."""
    with database.connect() as db:
        if is_sqlite(db):
            with _locked(home / lock.file):
                yield
        else:
            db.execute(select(func.pg_advisory_xact_lock(lock.number)))
            yield


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """An empty SQLite file is a lock that works on every platform."""
    if not path.exists():  # Closing a file would release this process's lock on it.
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as lock:
        while not lock.in_transaction:  # In short waits, so that Ctrl-C is heard.
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise
        yield
