"""Rows that name their own cells, from JSON or from a query, as one sheet."""

from collections.abc import Iterable, Mapping

from sync_hermes.choices.readers.cells import is_empty
from sync_hermes.choices.readers.columns import header_key
from sync_hermes.choices.readers.header import Sheet
from sync_hermes.choices.readers.limits import check_columns, within_limits
from sync_hermes.choices.readers.models import GridRow, ReadOptions, Unreadable
from sync_hermes.core.errors import Invalid


def sheet_of_mappings(items: Iterable[tuple[int, object]], options: ReadOptions) -> Sheet | None:
    """A sheet with a column for each key that any row has. None where there are no rows."""
    columns = _Columns()
    grid = within_limits(columns.row(line, item) for line, item in items)
    rows = [row for row in grid if row.fault or not all(map(is_empty, row.cells))]
    if not rows:
        return None
    if not columns.headers:
        raise Invalid(f"no row can be read. Row {rows[0].line} {rows[0].fault}.")
    return Sheet(columns.headers, iter(rows), is_form=options.layout == "form")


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
