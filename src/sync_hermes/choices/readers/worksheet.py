"""One sheet of a workbook as a grid, with each cell as the spreadsheet shows it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from sync_hermes.choices.readers.limits import MAX_CELLS, past_limit
from sync_hermes.choices.readers.models import GridRow, Unreadable
from sync_hermes.choices.readers.sheet_marks import SheetMarks

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_NO_RESULT = Unreadable(
    "is a formula with no saved result. Open the workbook in a spreadsheet and save it again"
)
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


def worksheet_grid(sheet: "ReadOnlyWorksheet") -> Iterator[GridRow]:
    # openpyxl has no public way to a streamed sheet's XML.
    with sheet._get_source() as source:  # type: ignore[attr-defined]
        marks = SheetMarks(source)
    # Many programs state a wrong size, which openpyxl would cut the sheet to.
    sheet.reset_dimensions()
    rows = cast("Iterator[tuple[ReadOnlyCell, ...]]", sheet.rows)

    merged: dict[int, tuple[int, object]] = {}
    scanned = 0
    for number, row in enumerate(rows, 1):
        # Cells that are only formatted never reach the grid, so they are counted here.
        scanned += len(row)
        if scanned > MAX_CELLS:
            raise past_limit(MAX_CELLS, "cells", "Delete the unused rows and columns.")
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
    """A typed `50%` or `007` is stored as a number, yet must match the same text in `options`."""
    if number_format.endswith("%"):
        return f"{number * 100:.15g}%"
    # Spreadsheets show fifteen digits, which hides the noise of binary fractions.
    text = str(int(number)) if number % 1 == 0 else f"{number:.15g}"
    return text.zfill(len(number_format)) if set(number_format) == {"0"} else text
