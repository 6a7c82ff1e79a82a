"""A person or a team, as code passes one around."""

from typing import NamedTuple


class Named(NamedTuple):
    id: int
    handle: str


def named(id_: int | None, handle: str) -> Named | None:
    """From the two columns of an outer join."""
    return None if id_ is None else Named(id_, handle)
