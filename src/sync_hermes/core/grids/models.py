"""A row of cells, and a sheet of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class GridRow(NamedTuple):
    """A row's cells, by position. `fault` says why the row could not be parsed reliably."""

    line: int
    cells: list[object]
    fault: str | None = None


@dataclass(frozen=True)
class Sheet:
    """A header, and the non-empty rows under it. The rows can be iterated only once."""

    headers: list[str]
    rows: Iterator[GridRow]


@dataclass(frozen=True)
class Unreadable:
    """A cell with no usable value. It makes its row invalid only if its column is read."""

    cause: str
