"""Reads one sheet of a workbook as a grid, with each cell as the spreadsheet displays it."""

import re
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, cast
from xml.parsers import expat

from sync_hermes.core.grids.models import GridRow, Unreadable
from sync_hermes.core.input_files import past_limit

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_NO_RESULT = Unreadable(
    "is a formula with no saved result. Open the workbook in a spreadsheet and save it again"
)
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


class SheetMarks:
    """A sheet's merged ranges and formula cells, which openpyxl omits when it streams a sheet.

    They are read from the XML in one pass. Rows and columns count from 1.
    """

    def __init__(self, source: IO[bytes], most_cells: int) -> None:
        self.formulas: set[str] = set()
        # For each range that is merged downwards, maps its first row to its column and last row.
        self.merged: dict[int, list[tuple[int, int]]] = {}
        self._cell: dict[str, str] = {}
        self._merged_cells = 0
        self._most_cells = most_cells

        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(source)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._cell = attributes
            # A formula whose result is text may rightly be empty.
            case "f" if self._cell.get("t") != "str":
                self.formulas.add(self._cell.get("r", ""))
            case "mergeCell":
                self._merge(attributes["ref"])

    def _merge(self, reference: str) -> None:
        from openpyxl.utils import range_boundaries

        column, first, _, last = range_boundaries(reference)
        if column and first and last and last > first:
            self.merged.setdefault(first, []).append((column, last))
            self._merged_cells += last - first
        if self._merged_cells > self._most_cells:
            raise past_limit(self._most_cells, "merged cells")


def worksheet_grid(sheet: "ReadOnlyWorksheet", most_cells: int) -> Iterator[GridRow]:
    # openpyxl has no public access to a streamed sheet's XML.
    with sheet._get_source() as source:  # type: ignore[attr-defined]
        marks = SheetMarks(source, most_cells)
    # Many programs state a wrong size, which openpyxl would cut the sheet to.
    sheet.reset_dimensions()
    rows = cast("Iterator[tuple[ReadOnlyCell, ...]]", sheet.rows)

    merged: dict[int, tuple[int, object]] = {}
    scanned = 0
    for number, row in enumerate(rows, 1):
        # Cells that are only formatted never reach the grid, so they are counted here.
        scanned += len(row)
        if scanned > most_cells:
            raise past_limit(most_cells, "cells", "Delete the unused rows and columns.")
        cells = {at: _shown(cell, marks) for at, cell in enumerate(row, 1)}
        for column, last in marks.merged.get(number, ()):
            merged[column] = (last, cells.get(column))
        merged = {column: span for column, span in merged.items() if span[0] >= number}
        cells |= {column: value for column, (_, value) in merged.items()}
        width = max((at for at, value in cells.items() if value is not None), default=0)
        yield GridRow(number, [cells.get(at) for at in range(1, width + 1)])


def _shown(cell: "ReadOnlyCell", marks: SheetMarks) -> object:
    value = cell.value
    if value is None:
        return _NO_RESULT if getattr(cell, "coordinate", None) in marks.formulas else None
    if cell.data_type == "e":
        return Unreadable(f"holds the spreadsheet error {value}")
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format or "")
    return value


def _shown_number(number: float, number_format: str) -> str:
    """Formats a number as displayed, so that `50%` or `007` matches that text in `options`."""
    if number_format.endswith("%"):
        return f"{number * 100:.15g}%"
    # Spreadsheets show fifteen digits, which hides the noise of binary fractions.
    text = str(int(number)) if number % 1 == 0 else f"{number:.15g}"
    return text.zfill(len(number_format)) if set(number_format) == {"0"} else text
