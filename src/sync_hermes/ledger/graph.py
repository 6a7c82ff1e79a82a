"""Cycles among dependencies."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def find_cycle(depends_on: Mapping[Node, Iterable[Node]]) -> list[Node] | None:
    """A path that ends where it starts, each node depending on the next."""
    try:
        TopologicalSorter(depends_on).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return None


def blockers_first(depends_on: Mapping[Node, Iterable[Node]]) -> list[Node]:
    return list(TopologicalSorter(depends_on).static_order())
