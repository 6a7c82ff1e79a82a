"""The metadata, column types and helpers of all tables. One schema serves SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    text,
)
from sqlalchemy.types import TypeDecorator

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows by itself only for a column whose type is spelt INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")


class Instant(TypeDecorator[datetime]):
    """A time that comes back in UTC from either database."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    """An index of the rows that match `where`. To use it, a query must repeat `where` literally."""
    only = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=only, postgresql_where=only)


def owned_by(name: str, owner: str, *, primary_key: bool = False) -> Column[int]:
    """A foreign key to the table `owner`. Deleting the owner's row deletes this row too."""
    reference = ForeignKey(f"{owner}.id", ondelete="CASCADE")
    return Column(name, Id, reference, nullable=False, primary_key=primary_key)


def optional_reference(name: str, table: str) -> Column[int]:
    """A reference to a row of `table`, which becomes null when that row is deleted."""
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="SET NULL"))


def encrypted_columns() -> list[Column[Any]]:
    """Returns every column named `encrypted_*`, so that a new table cannot be forgotten."""
    columns = (column for table in metadata.tables.values() for column in table.c)
    return [column for column in columns if column.name.startswith("encrypted_")]
