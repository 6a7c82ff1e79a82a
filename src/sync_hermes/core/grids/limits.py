"""Size limits for reading a table. They are checked before the costly work."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.input_files import past_limit

MAX_RECORDS = 1_000_000
MAX_COLUMNS = 5_000
MAX_JSON_DEPTH = 32
MAX_ROWS_TO_HEADER = 50


class Limits(NamedTuple):
    """The limits that depend on who reads the file. The defaults suit the command line."""

    records: int = MAX_RECORDS
    rows: int = 3 * MAX_RECORDS
    cells: int = 30_000_000
    # In all records together, since a workbook or a form can repeat one text any number of times.
    characters: int | None = None
    json_containers: int = 4 * MAX_RECORDS
    unpacked_megabytes: int = 256
    xml_held: int = 2_000_000


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise past_limit(MAX_COLUMNS, "columns", "Remove the columns that are not needed.")


def within_limits(rows: Iterable[GridRow], limits: Limits) -> Iterator[GridRow]:
    """Yields the rows, and raises past a limit.

    Empty rows and cells count, as they take time too.
    """
    cells = 0
    for count, row in enumerate(rows, 1):
        cells += len(row.cells)
        check_columns(len(row.cells))
        if count > limits.rows:
            raise past_limit(limits.rows, "rows, empty ones included")
        if cells > limits.cells:
            raise past_limit(limits.cells, "cells")
        yield row
