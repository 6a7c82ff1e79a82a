"""Restores a store from a backup, within the caller's transaction."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, text

from sync_hermes.app.backups.checksum import has_changed
from sync_hermes.app.backups.create import columns_of, opened
from sync_hermes.app.backups.scratch import scratch_folder
from sync_hermes.app.migrations import VERSION_TABLE, check_is_known, upgrade_to
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.progress import Progress
from sync_hermes.core.schema import metadata
from sync_hermes.core.sql import is_sqlite


@contextmanager
def migrated_copy(path: Path, home: Path, *, ignore_checksum: bool) -> Iterator[sqlite3.Connection]:
    """Yields a validated copy of the backup, migrated to this release. The backup is unchanged."""
    if not path.is_file():
        raise NotFound(f"There is no file {path}.")
    if Path(f"{path}-wal").exists():
        raise Invalid(f"{path} is a store in use. Make a backup of it with `sync-hermes backup`.")
    with scratch_folder(home, "restore") as folder:
        draft = shutil.copyfile(path, folder / "draft")
        with closing(sqlite3.connect(draft)) as backup:
            check_is_known(_revision_of(backup, path), "backup")
            # After the format check, so that --ignore-checksum is suggested only for a usable file.
            if not ignore_checksum and has_changed(draft):
                raise Invalid(
                    f"{path} fails its checksum: it was damaged or edited after it was written. "
                    "Nothing was changed. Use another copy, or take this one as it is with "
                    "--ignore-checksum."
                )
            with opened(draft) as db:
                upgrade_to(db)
            _check_is_whole(backup, path)
            yield backup


def fill(db: Connection, backup: sqlite3.Connection, progress: Progress) -> int:
    """Replaces everything in the store with the backup's rows. Returns the number of rows."""
    tables, rows = metadata.sorted_tables, 0
    for table in reversed(tables):
        db.execute(table.delete())
    db.execute(text("PRAGMA defer_foreign_keys = ON" if is_sqlite(db) else "SET LOCAL TIME ZONE 0"))
    counters = dict(backup.execute("SELECT name, seq FROM sqlite_sequence"))
    driver: Any = db.connection.driver_connection
    for done, table in enumerate(tables):
        progress("Copying tables", done, len(tables))
        (_into_sqlite if is_sqlite(db) else _into_postgresql)(driver, backup, table, counters)
        rows += backup.execute(f'SELECT count(*) FROM "{table.name}"').fetchone()[0]
    return rows


def _revision_of(backup: sqlite3.Connection, path: Path) -> str:
    try:
        is_whole = backup.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
        # SQLite reads the missing end of a truncated last page as zeros, and reports nothing.
        is_whole &= path.stat().st_size % backup.execute("PRAGMA page_size").fetchone()[0] == 0
        found = backup.execute(f"SELECT version_num FROM {VERSION_TABLE}").fetchone()
    except sqlite3.Error:
        is_whole, found = False, None
    if not (is_whole and found):
        raise _damaged(path)
    return str(found[0])


def _check_is_whole(backup: sqlite3.Connection, path: Path) -> None:
    tables = metadata.tables.values()
    lacks_one = any(set(table.c.keys()) - columns_of(backup, table.name).keys() for table in tables)
    if lacks_one or backup.execute("PRAGMA foreign_key_check").fetchone():
        raise _damaged(path)


def _damaged(path: Path) -> Invalid:
    return Invalid(f"{path} is damaged, or no backup of Sync Hermes. Nothing was changed.")


def _names(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.c)


def _into_sqlite(
    store: sqlite3.Connection, backup: sqlite3.Connection, table: Table, counters: dict[str, int]
) -> None:
    store.executemany(
        f'INSERT INTO "{table.name}" ({_names(table)}) VALUES ({", ".join("?" * len(table.c))})',
        backup.execute(f'SELECT {_names(table)} FROM "{table.name}"'),
    )
    if table.name in counters:
        store.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table.name])
        store.execute(
            "INSERT INTO sqlite_sequence VALUES (?, ?)", [table.name, counters[table.name]]
        )


def _into_postgresql(
    store: Any, backup: sqlite3.Connection, table: Table, counters: dict[str, int]
) -> None:
    with store.cursor().copy(f'COPY "{table.name}" ({_names(table)}) FROM STDIN') as copy:
        for row in backup.execute(f'SELECT {_names(table)} FROM "{table.name}"'):
            copy.write_row(row)
    if (key := table.autoincrement_column) is not None:
        highest = f'SELECT greatest(max("{key.name}"), %s, 0) + 1 FROM "{table.name}"'
        store.execute(
            f"SELECT setval(pg_get_serial_sequence(%s, %s), ({highest}), false)",
            [table.name, key.name, counters.get(table.name, 0)],
        )
