"""Finds a grid's header row, and tells whether the grid is a choice table or a form."""

from collections.abc import Iterable

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, is_empty, listed
from sync_hermes.core.grids.limits import MAX_ROWS_TO_HEADER
from sync_hermes.core.grids.models import GridRow, Sheet
from sync_hermes.core.grids.sheets import labels_of, rows_under, top_rows
from sync_hermes.people.choices.readers.columns import (
    column_named,
    is_known_header,
    missing_columns,
)
from sync_hermes.people.choices.readers.form import TIME_HEADERS, person_rank, reads_as_question
from sync_hermes.people.choices.readers.models import ReadOptions

_ONLY_IN_TABLES = {"choice", "scenario", "question", "options", "first_choice", "moved_by"}


def find_header(grid: Iterable[GridRow], options: ReadOptions) -> Sheet:
    top, rest = top_rows(grid, options.limits)
    header = _header_row(top, options)
    headers, below = labels_of(header), top[top.index(header) + 1 :]
    is_form = options.layout == "form" or (
        options.layout is None and _is_form(headers, below, options)
    )
    return Sheet(headers, rows_under(header, below, rest), is_form)


def _header_row(top: list[GridRow], options: ReadOptions) -> GridRow:
    if options.layout != "form":
        for row in top:
            if not missing_columns(row.cells, options.person_column):
                return row
    # A title above the header may hold a known word too, but it fills fewer cells.
    if known := [row for row in top if _has_known_header(row, options)]:
        return max(known, key=_filled)
    widest = max(top, key=_filled)
    if options.layout == "form" or _is_all_questions(labels_of(widest)):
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
        for label in labels_of(row)
    )


def _is_all_questions(headers: list[str]) -> bool:
    return len(headers) > 1 and all(map(reads_as_question, headers[1:]))


def _is_form(headers: list[str], below: list[GridRow], options: ReadOptions) -> bool:
    """Whether the grid is a form. A table that lacks a column is not, so it gets a clear error."""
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


def _filled(row: GridRow) -> int:
    return sum(not is_empty(cell) for cell in row.cells)
