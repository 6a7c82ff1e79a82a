"""How much a reader takes. Past a limit it refuses, before the costly work."""

from collections.abc import Iterable, Iterator

from sync_hermes.api.choice_table import MAX_ROWS
from sync_hermes.choices.readers.models import GridRow
from sync_hermes.core.errors import TooLarge

MAX_BYTES = 256_000_000
MAX_UNPACKED_BYTES = 256_000_000
MAX_WORKBOOK_PARTS = 5_000
MAX_XML_IN_A_ROW = 200_000
MAX_XML_HELD = 2_000_000
MAX_GRID_ROWS = 3 * MAX_ROWS
MAX_COLUMNS = 5_000
MAX_CELLS = 30_000_000
MAX_JSON_DEPTH = 32
MAX_JSON_CONTAINERS = 4 * MAX_ROWS
MAX_ROWS_TO_HEADER = 50


def past_limit(limit: int, unit: str, fix: str = "Split it, and import each part.") -> TooLarge:
    return TooLarge(f"it is past the limit of {limit:,} {unit}. {fix}")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise past_limit(MAX_BYTES // 1_000_000, "MB")


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise past_limit(MAX_COLUMNS, "columns", "Remove the columns that are not needed.")


def within_limits(rows: Iterable[GridRow]) -> Iterator[GridRow]:
    """The rows, until there are too many. Empty rows and cells count, as they too take time."""
    cells = 0
    for count, row in enumerate(rows, 1):
        cells += len(row.cells)
        check_columns(len(row.cells))
        if count > MAX_GRID_ROWS:
            raise past_limit(MAX_GRID_ROWS, "rows, empty ones included")
        if cells > MAX_CELLS:
            raise past_limit(MAX_CELLS, "cells")
        yield row
