"""Writes a consistent snapshot of the store to a new file, while the store stays in use."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine

from sync_hermes.app.backups.checksum import add_checksum
from sync_hermes.app.backups.scratch import scratch_folder
from sync_hermes.core.errors import Conflict, Unavailable
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.sql import is_sqlite

Upgrade = Callable[[Connection], None]  # Creates the source's schema in an empty SQLite store.


def write_copy(
    db: Connection, home: Path, path: Path, upgrade: Upgrade, progress: Progress = silent
) -> None:
    """Writes the backup atomically, as a file that only its owner can read."""
    taken = Conflict(f"{path} exists. Name a new file, so that no backup is lost.")
    if path.exists():
        raise taken
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(home, "backup", path.parent) as folder:
            draft = folder / "draft"
            draft.touch(0o600)
            # A connection of its own, which sees none of the caller's uncommitted writes.
            with db.engine.connect() as source:
                driver: Any = source.connection.driver_connection
                if is_sqlite(source):
                    _from_sqlite(driver, draft)
                else:
                    _from_postgresql(driver, draft, upgrade, progress)
            add_checksum(draft)
            flush(draft)
            if path.exists():
                raise taken
            draft.rename(path)
    except (OSError, sqlite3.Error) as error:
        raise Unavailable(f"No backup could be written to {path}: {error}") from None


def flush(path: Path) -> None:
    with path.open("rb") as written:
        os.fsync(written.fileno())


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    with create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool).begin() as db:
        yield db


def columns_of(copy: sqlite3.Connection, table: str) -> dict[str, str]:
    """Returns the type of each of the table's columns, by name."""
    return dict(copy.execute("SELECT name, type FROM pragma_table_info(?)", [table]))


def _from_sqlite(source: sqlite3.Connection, draft: Path) -> None:
    with closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # So that it is one file.


def _from_postgresql(source: Any, draft: Path, upgrade: Upgrade, progress: Progress) -> None:
    with opened(draft) as empty:
        upgrade(empty)
    source.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    with closing(sqlite3.connect(draft)) as copy, copy:
        listed = (
            "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        tables = copy.execute(listed).fetchall()
        for done, (table, definition) in enumerate(tables):
            progress("Copying tables", done, len(tables))
            _copy_table(source, copy, table)
            if "AUTOINCREMENT" in definition:
                _copy_counter(source, copy, table)
    source.rollback()


def _copy_table(source: Any, copy: sqlite3.Connection, table: str) -> None:
    columns = columns_of(copy, table)
    read = (f'"{name}"' + "::text" * (kind == "JSON") for name, kind in columns.items())
    copy.execute(f'DELETE FROM "{table}"')
    with source.cursor(name="backup") as rows:
        rows.itersize = 1_000
        rows.execute(f'SELECT {", ".join(read)} FROM "{table}"')
        copy.executemany(
            f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(columns))})',
            (list(map(_for_sqlite, row)) for row in rows),
        )


def _copy_counter(source: Any, copy: sqlite3.Connection, table: str) -> None:
    """Copies the table's id sequence. The audit log refers to people by id, so none is reused."""
    [key] = copy.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table]).fetchone()
    counter = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
    if last := source.execute(counter, [table, key]).fetchone()[0]:
        copy.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        copy.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last])


def _for_sqlite(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
    return value
