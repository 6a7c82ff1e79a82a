"""Connections to SQLite or PostgreSQL that behave alike.

On both, a read sees the latest commit and blocks nobody, locks are taken at the first write, and a
commit is on disk when it returns. So a handler does its slow work first and writes last.
"""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Dialect, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DisconnectionError, SQLAlchemyError, StatementError
from sqlalchemy.pool import ConnectionPoolEntry

from sync_hermes.core.errors import Invalid, Outage, Unavailable
from sync_hermes.core.retrying import retry_on_error
from sync_hermes.core.settings import Settings

SQLITE_FILE = "sync.db"

_BAD_DATA = "22"  # The SQLSTATE class whose messages quote the value even in their first line.
_LOCK_WAIT_SECONDS = 60
_TRUSTED_IDLE_SECONDS = 0.1


class Database:
    def __init__(self, settings: Settings) -> None:
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._engine = (
                _postgresql(settings.database_url, settings.pool_size)
                if settings.database_url
                else _sqlite(settings.home / SQLITE_FILE)
            )
        except OSError as error:
            raise Unavailable(
                f"The data folder {settings.home} cannot be used ({error.strerror}). "
                "Set SYNC_HOME to a folder that you can write to."
            ) from error

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Yields a connection. Anything uncommitted at the end of the block is rolled back."""
        driver_error = self._engine.dialect.loaded_dbapi.Error
        try:
            with self._engine.connect() as db:
                yield db
        except (SQLAlchemyError, driver_error) as error:
            raise _unavailable(error) from error

    def close(self) -> None:
        self._engine.dispose()


def _unavailable(error: Exception) -> Unavailable:
    failure = Outage(
        "The store cannot be read or written, so the call was not carried out. Try again; if it "
        "lasts, the operator should check the disk, SYNC_HOME and SYNC_DATABASE_URL."
    )
    # Only the operator sees the note. It has the first line of the driver's message at most, since
    # later lines can quote stored values.
    cause = getattr(error, "orig", error)
    state = getattr(cause, "sqlstate", None) or ""
    quotes_a_value = type(error) is StatementError or state.startswith(_BAD_DATA)
    failure.add_note(type(cause).__name__ if quotes_a_value else str(cause).partition("\n")[0])
    return failure


def _sqlite(path: Path) -> Engine:
    if not path.exists():
        path.touch(mode=0o600)
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={
            "isolation_level": "IMMEDIATE",
            "timeout": _LOCK_WAIT_SECONDS,
            "cached_statements": 512,
        },
        max_overflow=-1,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    _enter_wal_mode(connection)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    # When two processes open a new file at once, SQLite fails one here and does not wait.
    retry_on_error(
        lambda: connection.execute("PRAGMA journal_mode = WAL"),
        lambda error: getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY",
        pauses=[0.02],
        seconds=_LOCK_WAIT_SECONDS,
    )


def _postgresql(text: str, pool_size: int) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise Invalid(
            "SYNC_DATABASE_URL is not a PostgreSQL URL. Write it as "
            "postgresql://USER:PASSWORD@HOST/DATABASE, or unset it to use SQLite."
        )
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
        # No overflow connections: they would be closed after each call and reopened for the next.
        pool_size=pool_size,
        max_overflow=0,
        pool_use_lifo=True,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _prepare_postgresql)
    event.listen(engine, "checkin", lambda _, entry: entry.info.update(used=time.monotonic()))
    event.listen(engine, "checkout", partial(_check_if_idle, engine.dialect))
    return engine


def _prepare_postgresql(connection: Any, _record: Any) -> None:
    """Turns off sequential scans and JIT, which slow our small queries when statistics are stale.

    A scan that was planned for a small table stays in its prepared statement as the table grows. An
    overestimated row count makes PostgreSQL compile a simple look-up on every call.
    """
    connection.execute("SET enable_seqscan = off; SET jit = off")
    connection.commit()


def _check_if_idle(dialect: Dialect, connection: Any, entry: ConnectionPoolEntry, _: Any) -> None:
    """Pings a pooled connection in case the server restarted, unless it was used just now."""
    idle = time.monotonic() - entry.info.get("used", math.inf)
    try:
        if connection.closed or idle > _TRUSTED_IDLE_SECONDS:
            dialect.do_ping(connection)
    except dialect.loaded_dbapi.Error:
        raise DisconnectionError from None  # The pool then opens a new one.
