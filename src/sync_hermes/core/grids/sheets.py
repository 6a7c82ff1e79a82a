"""Builds a sheet (a header and its rows) from a grid of cells or from JSON-like objects."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, is_empty, listed
from sync_hermes.core.grids.delimited import delimited_grid
from sync_hermes.core.grids.limits import MAX_ROWS_TO_HEADER, Limits, check_columns, within_limits
from sync_hermes.core.grids.models import GridRow, Sheet, Unreadable


def sheet_with_columns(
    text: str, required: tuple[str, ...], fix: str = "Export it again."
) -> Sheet:
    """Parses CSV text, taking as its header the first row that has all the `required` columns."""
    keys = set(map(header_key, required))
    grid = delimited_grid(text, lambda cell: header_key(cell) in keys)
    top, rest = top_rows(grid, Limits())
    for at, row in enumerate(top):
        if keys <= set(map(header_key, row.cells)):
            return Sheet(labels_of(row), rows_under(row, top[at + 1 :], rest))
    raise Invalid(f"missing column: its header needs {listed(required)}. {fix}")


def top_rows(grid: Iterable[GridRow], limits: Limits) -> tuple[list[GridRow], Iterator[GridRow]]:
    """Returns the first non-empty rows, which may hold the header, and an iterator of the rest."""
    grid = within_limits(grid, limits)
    rows = (row for row in grid if row.fault or not all(map(is_empty, row.cells)))
    top = list(islice(rows, MAX_ROWS_TO_HEADER))
    if not top:
        raise Invalid("it is empty. Give a file with a header and at least one row.")
    return top, rows


def rows_under(header: GridRow, below: list[GridRow], rest: Iterator[GridRow]) -> Iterator[GridRow]:
    """Yields the rows under the header, and marks any that has too many cells with a fault."""
    headers = labels_of(header)
    width = len(headers)
    # Some programs end every row but the header with a separator.
    room = max(len(header.cells), min((len(row.cells) for row in below), default=0))
    for row in chain(below, rest):
        # Files that were joined end to end repeat their header.
        if row.cells[1:2] == header.cells[1:2] and labels_of(row) == headers:
            continue
        if not row.fault and (len(row.cells) > room or not all(map(is_empty, row.cells[width:]))):
            yield row._replace(
                fault=f"has {len(row.cells)} cells, and the header has {width}. Put a cell that "
                "holds the separator in quotes, or give the extra column a header."
            )
        else:
            yield row


def labels_of(row: GridRow) -> list[str]:
    labels = [as_label(cell).lstrip("\ufeff") for cell in row.cells]
    while labels and not labels[-1]:
        labels.pop()
    return labels


def filled_cells(row: GridRow, places: dict[str, int]) -> dict[str, object]:
    return {
        column: row.cells[at]
        for column, at in places.items()
        if at < len(row.cells) and not is_empty(row.cells[at])
    }


def sheet_of_mappings(items: Iterable[tuple[int, object]], limits: Limits) -> Sheet | None:
    """Builds a sheet with a column for each key that any row has. Returns None without rows."""
    columns = _Columns()
    grid = within_limits((columns.row(line, item) for line, item in items), limits)
    rows = [row for row in grid if row.fault or not all(map(is_empty, row.cells))]
    if not rows:
        return None
    if not columns.headers:
        raise Invalid(f"no row can be read. Row {rows[0].line} {rows[0].fault}.")
    return Sheet(columns.headers, iter(rows))


class _Columns:
    """The columns seen so far. Spellings of one key share a column."""

    def __init__(self) -> None:
        self.headers: list[str] = []
        self._by_key: dict[str, int] = {}
        self._by_spelling: dict[str, int] = {}

    def row(self, line: int, item: object) -> GridRow:
        if isinstance(item, Unreadable):
            return GridRow(line, [], item.cause)
        if not isinstance(item, Mapping):
            return GridRow(line, [], 'is not an object such as {"person": …, "choice": …}')
        cells: dict[int, object] = {}
        for name, value in item.items():
            at = self._position(name)
            cells[at] = Unreadable("is given twice") if at in cells else value
        return GridRow(line, [cells.get(at) for at in range(len(self.headers))])

    def _position(self, name: str) -> int:
        if name not in self._by_spelling:
            check_columns(len(self._by_spelling) + 1)
            at = self._by_key.setdefault(header_key(name), len(self.headers))
            if at == len(self.headers):
                self.headers.append(name)
            self._by_spelling[name] = at
        return self._by_spelling[name]
