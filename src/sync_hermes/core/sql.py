"""SQL helpers that work on both databases, and fast paths that bypass SQLAlchemy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection, RowMapping, Select, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")
Statement = tuple[str, Sequence[object]]


def is_sqlite(db: Connection) -> bool:
    return db.dialect.name == "sqlite"


def upsert(db: Connection, table: Table, key: list[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts the rows. Where `key` already exists, updates the other given columns instead."""
    if not rows:
        return
    insert = sqlite.insert(table) if is_sqlite(db) else postgresql.insert(table)
    changes = {name: insert.excluded[name] for name in rows[0] if name not in key}
    db.execute(insert.on_conflict_do_update(index_elements=key, set_=changes), rows)


def insert_missing(db: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        insert = sqlite.insert(table) if is_sqlite(db) else postgresql.insert(table)
        db.execute(insert.on_conflict_do_nothing(), rows)


def chunks(items: Collection[T], size: int = 5_000) -> Iterator[list[T]]:
    """Splits the items into lists that fit in one statement's parameters, on either database."""
    listed = list(items)
    for start in range(0, len(listed), size):
        yield listed[start : start + size]


def run_on_driver(db: Connection, sql: str, values: Sequence[object]) -> list[tuple[Any, ...]]:
    """Runs SQL with `?` placeholders directly on the driver, in the connection's transaction.

    This is for profile reads and workers' calls, where SQLAlchemy would take most of the time.
    """
    if not db.in_transaction():
        db.begin()
    driver: Any = db.connection.driver_connection
    if is_sqlite(db):
        return list(driver.execute(sql, values))
    # A raw cursor takes PostgreSQL's own placeholders, so Python does not parse the statement.
    cursor = db.dialect.loaded_dbapi.RawCursor(driver).execute(_numbered(sql), values, binary=True)
    return list(cursor.fetchall()) if cursor.rownumber is not None else []


def write_on_driver(db: Connection, writes: Sequence[Statement]) -> None:
    """Runs writes that do not read each other's rows. PostgreSQL gets them in one round trip."""
    if len(writes) > 1 and not is_sqlite(db):
        *first, last = (sql for sql, _ in writes)
        parts = ", ".join(f"write{number} AS ({sql})" for number, sql in enumerate(first))
        writes = [(f"WITH {parts} {last}", [value for _, values in writes for value in values])]
    for sql, values in writes:
        run_on_driver(db, sql, values)


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    first, *rest = sql.split("?")
    return first + "".join(f"${number}{part}" for number, part in enumerate(rest, 1))


@lru_cache(maxsize=512)
def marks(rows: int, width: int) -> str:
    """Returns placeholders such as `(?, ?), (?, ?)`, for `rows` rows of `width` values."""
    return ", ".join([f"({', '.join('?' * width)})"] * rows)


def driver_time(db: Connection, moment: datetime) -> object:
    """Converts a time to the form in which `run_on_driver` needs it for an `Instant` column."""
    if is_sqlite(db):
        return moment.astimezone(UTC).isoformat(" ", "microseconds").removesuffix("+00:00")
    return moment


def time_from_driver(value: str | datetime) -> datetime:
    if isinstance(value, str):
        return datetime.fromisoformat(value + "+00:00")
    return value.astimezone(UTC)


def for_update(db: Connection, *, skip_locked: bool = False) -> str:
    """Returns the clause that makes a SELECT lock its rows.

    SQLite has no such clause, so there this takes the write lock at once and returns "".
    """
    if not is_sqlite(db):
        return " FOR NO KEY UPDATE" + " SKIP LOCKED" * skip_locked
    driver: Any = db.connection.driver_connection
    if not driver.in_transaction:
        run_on_driver(db, "BEGIN IMMEDIATE", ())
    return ""


def is_deadlock(error: Exception) -> bool:
    return getattr(getattr(error, "orig", error), "sqlstate", None) == "40P01"


def is_duplicate(error: Exception) -> bool:
    """Returns whether a driver's error says that the row's primary key already exists."""
    code = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
    return code in ("23505", "SQLITE_CONSTRAINT_PRIMARYKEY")


def page_of(
    db: Connection, query: Select[*tuple[Any, ...]], limit: int, offset: int
) -> tuple[Sequence[RowMapping], int]:
    """Returns one page of the query's rows, and the number of rows on all pages."""
    total = db.execute(select(func.count()).select_from(query.order_by(None).subquery()))
    rows = db.execute(query.limit(limit).offset(offset)).mappings().all()
    return rows, total.scalar_one()
