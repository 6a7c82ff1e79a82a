"""The generic merge policies: move, drop or leave rows. Collisions are found from unique keys."""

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

from sync_hermes.app.merging.models import Merge
from sync_hermes.core.text import shorten

_LONGEST_STEM = 190  # Leaves room for a numeric suffix within a name's 200 characters.


class Collision(NamedTuple):
    """Two rows that would break a unique key after the merge, as conditions that select them."""

    column: Column[Any]
    old: ColumnElement[bool]
    into: ColumnElement[bool]


Resolver = Callable[[Merge, Collision], None]


class Key(NamedTuple):
    rest: list[Column[Any]]  # Its columns besides the person.
    among: ColumnElement[bool]  # The condition of a partial index, or true.


@dataclass(frozen=True)
class Move:
    """Moves the rows to the remaining person. Needs `on_collision` if a unique key can collide."""

    on_collision: Resolver | None = None

    def __call__(self, merge: Merge, column: Column[Any]) -> None:
        if self.on_collision:
            for collision in _collisions(merge, column):
                self.on_collision(merge, collision)
        theirs = update(column.table).where(column == merge.old.id)
        merge.call.db.execute(theirs.values({column: merge.into.id}))


move = Move()


def drop(merge: Merge, column: Column[Any]) -> None:
    """Deletes the rows. For data that is recomputed, or that should end with the handle."""
    merge.call.db.execute(delete(column.table).where(column == merge.old.id))


def leave(merge: Merge, column: Column[Any]) -> None:
    """Does nothing. For rows that never change, or that another policy moves."""


def keep_remaining(merge: Merge, collision: Collision) -> None:
    merge.call.db.execute(delete(collision.column.table).where(collision.old))


def keep_highest(rank: Callable[[Row[*tuple[Any, ...]]], Any]) -> Resolver:
    """Keeps the row that ranks higher. In a tie, keeps the remaining person's row."""

    def settle(merge: Merge, collision: Collision) -> None:
        db, table = merge.call.db, collision.column.table
        old, into = (rank(db.execute(select(table).where(side)).one()) for side in collision[1:])
        db.execute(delete(table).where(collision.into if old > into else collision.old))

    return settle


def keep_both(noun: str, folded: Callable[[str], str] | None = None) -> Resolver:
    """Keeps both rows, adding a number to the old person's `name`, and to any `folded` name."""

    def settle(merge: Merge, collision: Collision) -> None:
        db, table, fold = merge.call.db, collision.column.table, folded or str
        name = db.execute(select(table.c.name).where(collision.old)).scalar_one()
        names = db.scalars(select(table.c.name).where(collision.column.in_(merge.ids)))
        taken = set(map(fold, names))
        numbered = (f"{name[:_LONGEST_STEM]}-{number}" for number in count(2))
        new = next(one for one in numbered if fold(one) not in taken)
        values = {"name": new} | ({"folded": fold(new)} if folded else {})
        db.execute(update(table).where(collision.old).values(values))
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


def _collisions(merge: Merge, column: Column[Any]) -> Iterator[Collision]:
    for rest, among in keys_with(column):
        listed = select(column, *rest).where(among)
        old, into = (
            {tuple(row[1:]) for row in merge.call.db.execute(listed.where(column == id_))}
            for id_ in merge.ids
        )
        for values in sorted(both for both in old & into if None not in both):
            alike = [among, *(one == value for one, value in zip(rest, values, strict=True))]
            yield Collision(column, *(and_(column == id_, *alike) for id_ in merge.ids))
