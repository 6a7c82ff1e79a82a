"""Where a grid's header is, and whether a choice table or a form lies under it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from sync_hermes.choices.readers.cells import as_label, is_empty, listed
from sync_hermes.choices.readers.columns import (
    column_named,
    header_key,
    is_known_header,
    missing_columns,
)
from sync_hermes.choices.readers.form_columns import TIME_HEADERS, person_rank, reads_as_question
from sync_hermes.choices.readers.limits import MAX_ROWS_TO_HEADER, within_limits
from sync_hermes.choices.readers.models import GridRow, ReadOptions
from sync_hermes.core.errors import Invalid

_ONLY_IN_TABLES = {"choice", "scenario", "question", "options", "first_choice", "moved_by"}


@dataclass(frozen=True)
class Sheet:
    """A header, and the rows under it that hold something. They can be read once."""

    headers: list[str]
    rows: Iterator[GridRow]
    is_form: bool = False


def find_header(grid: Iterable[GridRow], options: ReadOptions) -> Sheet:
    top, rest = _top_rows(grid)
    header = _header_row(top, options)
    headers, below = _labels(header), top[top.index(header) + 1 :]
    is_form = options.layout == "form" or (
        options.layout is None and _is_form(headers, below, options)
    )
    return Sheet(headers, _body(header, below, rest), is_form)


def find_header_with(
    grid: Iterable[GridRow], required: tuple[str, ...], fix: str = "Export it again."
) -> Sheet:
    """The sheet of an export whose columns are fixed."""
    top, rest = _top_rows(grid)
    for at, row in enumerate(top):
        if set(map(header_key, required)) <= set(map(header_key, row.cells)):
            return Sheet(_labels(row), _body(row, top[at + 1 :], rest))
    raise Invalid(f"missing column: its header needs {listed(required)}. {fix}")


def _top_rows(grid: Iterable[GridRow]) -> tuple[list[GridRow], Iterator[GridRow]]:
    rows = (row for row in within_limits(grid) if row.fault or not all(map(is_empty, row.cells)))
    top = list(islice(rows, MAX_ROWS_TO_HEADER))
    if not top:
        raise Invalid("it is empty. Give a file with a header and at least one choice.")
    return top, rows


def _header_row(top: list[GridRow], options: ReadOptions) -> GridRow:
    if options.layout != "form":
        for row in top:
            if not missing_columns(row.cells, options.person_column):
                return row
    # A title above the header may hold a known word too, but it fills fewer cells.
    if known := [row for row in top if _has_known_header(row, options)]:
        return max(known, key=_filled)
    widest = max(top, key=_filled)
    if options.layout == "form" or _is_all_questions(_labels(widest)):
        return widest
    raise Invalid(
        f"no header in its first {MAX_ROWS_TO_HEADER} rows: missing column person, choice, and "
        f"scenario or question. Line {top[0].line} has {listed(top[0].cells)}. Add a header row, "
        "or for a form give --layout form and --person-column."
    )


def _has_known_header(row: GridRow, options: ReadOptions) -> bool:
    return any(
        is_known_header(label, options.person_column)
        or person_rank(label) is not None
        or header_key(label) in TIME_HEADERS
        for label in _labels(row)
    )


def _is_all_questions(headers: list[str]) -> bool:
    return len(headers) > 1 and all(map(reads_as_question, headers[1:]))


def _is_form(headers: list[str], below: list[GridRow], options: ReadOptions) -> bool:
    """A table that lacks a column must be told so, not have its headers taken for questions."""
    if any(column_named(header) in _ONLY_IN_TABLES for header in headers):
        return False
    if any(map(reads_as_question, headers)):
        return True
    # Bare labels, as in `Name, Lunch, Venue`, are a form only if each person has one row.
    for at, header in enumerate(headers):
        if column_named(header, options.person_column) == "person":
            people = [as_label(row.cells[at]) for row in below if at < len(row.cells)]
            return header_key(header) != "person" and len(set(people)) == len(people)
    return False


def _body(header: GridRow, below: list[GridRow], rest: Iterator[GridRow]) -> Iterator[GridRow]:
    headers = _labels(header)
    width = len(headers)
    # Some programs end every row but the header with a separator.
    room = max(len(header.cells), min((len(row.cells) for row in below), default=0))
    for row in chain(below, rest):
        # Files that were joined end to end repeat their header.
        if row.cells[1:2] == header.cells[1:2] and _labels(row) == headers:
            continue
        if not row.fault and (len(row.cells) > room or not all(map(is_empty, row.cells[width:]))):
            yield row._replace(
                fault=f"has {len(row.cells)} cells, and the header has {width}. Put a cell that "
                "holds the separator in quotes, or give the extra column a header."
            )
        else:
            yield row


def _labels(row: GridRow) -> list[str]:
    labels = [as_label(cell).lstrip("\ufeff") for cell in row.cells]
    while labels and not labels[-1]:
        labels.pop()
    return labels


def _filled(row: GridRow) -> int:
    return sum(not is_empty(cell) for cell in row.cells)
