"""The id and handle of a person or a team."""

from typing import NamedTuple


class Named(NamedTuple):
    id: int
    handle: str


def named(id_: int | None, handle: str) -> Named | None:
    """Builds a `Named` from the two columns of an outer join, or None if no row matched."""
    return None if id_ is None else Named(id_, handle)
