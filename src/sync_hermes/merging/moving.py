"""The policies that fit most tables. Which rows would collide is read from a table's own keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    PrimaryKeyConstraint,
    Row,
    UniqueConstraint,
    and_,
    delete,
    select,
    true,
    update,
)

from sync_hermes.core.text import shorten
from sync_hermes.merging.models import Merge

_LONGEST_STEM = 190  # With a number added, it is still a name.


class Clash(NamedTuple):
    """Two rows that would be equal in a unique key, each as the condition that finds it."""

    column: Column[Any]
    old: ColumnElement[bool]
    into: ColumnElement[bool]


Settle = Callable[[Merge, Clash], None]


class Key(NamedTuple):
    rest: list[Column[Any]]  # Its columns besides the person.
    among: ColumnElement[bool]  # The rows of a partial index.


@dataclass(frozen=True)
class Move:
    """The rows become the other handle's. Where a key can collide, `on_clash` must be given."""

    on_clash: Settle | None = None

    def __call__(self, merge: Merge, column: Column[Any]) -> None:
        if self.on_clash:
            for clash in _clashes(merge, column):
                self.on_clash(merge, clash)
        theirs = update(column.table).where(column == merge.old.id)
        merge.call.db.execute(theirs.values({column: merge.into.id}))


move = Move()


def drop(merge: Merge, column: Column[Any]) -> None:
    """For what is derived again, and what should not outlast the handle."""
    merge.call.db.execute(delete(column.table).where(column == merge.old.id))


def leave(merge: Merge, column: Column[Any]) -> None:
    """For what is never changed, and what another policy takes along."""


def keep_intos(merge: Merge, clash: Clash) -> None:
    merge.call.db.execute(delete(clash.column.table).where(clash.old))


def keep_highest(rank: Callable[[Row[*tuple[Any, ...]]], Any]) -> Settle:
    """In a tie, the row of the handle that stays."""

    def settle(merge: Merge, clash: Clash) -> None:
        db, table = merge.call.db, clash.column.table
        old, into = (rank(db.execute(select(table).where(side)).one()) for side in clash[1:])
        db.execute(delete(table).where(clash.into if old > into else clash.old))

    return settle


def keep_both(noun: str, folded: Callable[[str], str] | None = None) -> Settle:
    """The old handle's gets a number after its `name`, and after `folded` where it has that."""

    def settle(merge: Merge, clash: Clash) -> None:
        db, table, fold = merge.call.db, clash.column.table, folded or str
        name = db.execute(select(table.c.name).where(clash.old)).scalar_one()
        names = db.scalars(select(table.c.name).where(clash.column.in_(merge.ids)))
        taken = set(map(fold, names))
        numbered = (f"{name[:_LONGEST_STEM]}-{number}" for number in count(2))
        new = next(one for one in numbered if fold(one) not in taken)
        values = {"name": new} | ({"folded": fold(new)} if folded else {})
        db.execute(update(table).where(clash.old).values(values))
        merge.reply.notes.append(
            f"Both have a {noun} '{shorten(name)}'. That of {merge.old.handle} is kept as '{new}'."
        )

    return settle


def keys_with(column: Column[Any]) -> list[Key]:
    """The unique keys that the column is part of."""
    table = column.table
    keys = [
        (one.columns, None)
        for one in table.constraints
        if isinstance(one, PrimaryKeyConstraint | UniqueConstraint)
    ]
    keys += [(i.columns, i.dialect_options["sqlite"]["where"]) for i in table.indexes if i.unique]
    return [
        Key([one for one in columns if one is not column], true() if among is None else among)
        for columns, among in keys
        if columns.contains_column(column)
    ]


def _clashes(merge: Merge, column: Column[Any]) -> Iterator[Clash]:
    for rest, among in keys_with(column):
        listed = select(column, *rest).where(among)
        old, into = (
            {tuple(row[1:]) for row in merge.call.db.execute(listed.where(column == id_))}
            for id_ in merge.ids
        )
        for values in sorted(both for both in old & into if None not in both):
            alike = [among, *(one == value for one, value in zip(rest, values, strict=True))]
            yield Clash(column, *(and_(column == id_, *alike) for id_ in merge.ids))
