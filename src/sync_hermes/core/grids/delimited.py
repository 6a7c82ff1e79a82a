"""Parses CSV, TSV and similar text into rows of cells.

The `csv` module is not used. Its limit on a cell's length is below ours and is shared by the whole
process, and it drops or rejects the quotes in a hand-typed cell such as `"Cheap" is not free`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.limits import MAX_COLUMNS, MAX_ROWS_TO_HEADER
from sync_hermes.core.grids.models import GridRow

_SEPARATORS = ",\t;|"
_EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*\n', re.IGNORECASE)
_QUOTING = 'Put the cell in quotes, and write a quote inside it twice ("").'
_SAMPLE = 500_000


def delimited_grid(text: str, is_header: Callable[[object], bool]) -> Iterator[GridRow]:
    """Splits the text at the separator that yields the most cells passing `is_header`."""
    if hint := _EXCEL_HINT.match(text):
        return islice(_split_rows(text, hint[1]), 1, None)
    sample = text[:_SAMPLE]
    separator = max(_SEPARATORS, key=lambda each: _header_fit(sample, each, is_header))
    return _split_rows(text, separator)


def _header_fit(
    sample: str, separator: str, is_header: Callable[[object], bool]
) -> tuple[int, int]:
    """Scores a separator by its best row: the number of known headers, then the number of cells.

    Simply counting separators would be misled by the commas in prose.
    """
    best = (0, 0)
    with suppress(Invalid):
        rows = (row for row in _split_rows(sample, separator) if any(row.cells))
        for row in islice(rows, MAX_ROWS_TO_HEADER):
            if len(row.cells) > 1:
                known = sum(map(is_header, row.cells))
                best = max(best, (known, len(row.cells)))
    return best


def _split_rows(text: str, separator: str) -> Iterator[GridRow]:
    ends = re.escape(separator) + r"\n"
    padding = "" if separator == " " else " *+"
    cell = re.compile(
        rf'(?:{padding}"(?P<quoted>(?:[^"]++|"")*+)"{padding}|(?P<plain>[^{ends}]*+))'
        rf"(?P<end>[{ends}]|\Z)"
    )
    start, line = 0, 1
    while start < len(text):
        end = _end_of_line(text, start)
        if text.find('"', start, end) < 0:
            row = GridRow(line, [*text[start:end].rstrip("\n").split(separator, MAX_COLUMNS)])
        else:
            row, end = _split_quoted_row(text, start, line, cell)
        yield row
        line += text.count("\n", start, end)
        start = end


def _split_quoted_row(
    text: str, start: int, line: int, cell: re.Pattern[str]
) -> tuple[GridRow, int]:
    """Returns the row that begins at `start`, and the offset of the next row."""
    cells: list[object] = []
    fault, end = None, start
    for found in cell.finditer(text, start):
        plain, end = found["plain"], found.end()
        cells.append(found["quoted"].replace('""', '"') if plain is None else plain)
        if plain and _is_badly_quoted(plain):
            if text.count('"', found.start(), _end_of_line(text, found.start())) == 1:
                # Where the row ends is unknown, so no later row can be trusted.
                line += text.count("\n", start, found.start())
                raise Invalid(f"line {line} opens a quote that is never closed. {_QUOTING}")
            fault = f"has a stray quote in cell {len(cells)}. {_QUOTING}"
        if found["end"] in ("\n", "") or len(cells) > MAX_COLUMNS:
            break
    return GridRow(line, cells, fault), end


def _is_badly_quoted(plain: str) -> bool:
    return plain.lstrip(" ").startswith('"') and (plain.count('"') % 2 == 1 or '\\"' in plain)


def _end_of_line(text: str, start: int) -> int:
    return text.find("\n", start) + 1 or len(text)
