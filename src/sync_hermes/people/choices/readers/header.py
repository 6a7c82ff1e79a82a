"""Finds a grid's header, and tells its layout."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, is_empty, listed
from sync_hermes.core.grids.limits import MAX_ROWS_TO_HEADER
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.grids.sheets import labels_of, rows_under, top_rows
from sync_hermes.people.choices.readers import loomio
from sync_hermes.people.choices.readers.column_uses import ROLES, role_named
from sync_hermes.people.choices.readers.columns import column_named, missing_columns
from sync_hermes.people.choices.readers.models import (
    PERSON,
    ChoiceSheet,
    Heading,
    Layout,
    ReadOptions,
)
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Shape, columns_of
from sync_hermes.people.choices.readers.surveys.header_rows import HeaderRows, find_header_rows

ONLY_IN_TABLES = {"choice", "scenario", "question", "options", "first_choice", "moved_by"}


def find_header(grid: Iterable[GridRow], options: ReadOptions) -> ChoiceSheet:
    top, rest = top_rows(grid, options.limits)
    if (start := loomio.first_row_in(top)) is not None:
        return ChoiceSheet([], chain(top[start:], rest), Layout.LOOMIO)
    if options.layout != "table" and (several := find_header_rows(top)):
        return _under_several_rows(several, top, rest)
    header = _header_row(top, options)
    headers, below = labels_of(header), top[top.index(header) + 1 :]
    _refuse_snapshot_report(headers)
    layout = Layout(options.layout) if options.layout else _layout_of(headers, below, options)
    return ChoiceSheet(list(map(Heading, headers)), rows_under(header, below, rest), layout)


def is_named_by_user(header: object, options: ReadOptions) -> bool:
    return _given_role(header, options) is not None


def columns_lacking(headers: Sequence[object], options: ReadOptions) -> list[str]:
    """Returns the required columns of a table that these headers and the options leave out."""
    by_header = (_given_role(header, options) or column_named(header) for header in headers)
    return missing_columns([*by_header, PERSON if options.person else None])


def _given_role(header: object, options: ReadOptions) -> str | None:
    if not (options.person_column or options.columns) or not (key := header_key(header)):
        return None
    named = [(options.person_column or "#", PERSON), *options.columns.items()]
    # A name that starts with # is a column's number, and no header.
    roles = (role for name, role in named if name[:1] != "#" and header_key(name) == key)
    return next(map(role_named, roles), None)


def _under_several_rows(
    header: HeaderRows, top: list[GridRow], rest: Iterator[GridRow]
) -> ChoiceSheet:
    below = top[top.index(header.rows[-1]) + 1 :]
    width = max(len(row.cells) for row in header.rows)
    # A column may have its header in the lower row only, so no single row gives the width.
    whole = GridRow(header.rows[0].line, ["-"] * width)
    # Files that were joined end to end repeat their header.
    repeats = [row.cells for row in header.rows]
    rows = rows_under(whole, below, rest)
    responses = (row for row in rows if row.cells not in repeats)
    return ChoiceSheet(header.headings, responses, Layout.FORM, header.tool, header.zone)


def _header_row(top: list[GridRow], options: ReadOptions) -> GridRow:
    if options.layout != "form":
        for row in top:
            if not columns_lacking(row.cells, options):
                return row
    # A title above the header may hold a known word too, but it fills fewer cells.
    widest = max(top, key=_filled)
    is_by_contents = _heads_responses(widest, top[top.index(widest) + 1 :])
    known = [row for row in top if _has_known_header(row, options)]
    if known and not (is_by_contents and widest.line < known[0].line):
        return max(known, key=_filled)
    if is_by_contents or options.layout == "form" or options.columns or options.person_column:
        return widest
    raise Invalid(
        f"no header in its first {MAX_ROWS_TO_HEADER} rows: missing column person, choice, and "
        f"scenario or question. Line {top[0].line} has {listed(top[0].cells)}. Add a header row. "
        "If it has one, name the person's column with --person-column."
    )


def _has_known_header(row: GridRow, options: ReadOptions) -> bool:
    return any(
        column_named(label)
        or is_named_by_user(label, options)
        or wording.person_rank(label) is not None
        or header_key(label) in wording.TIMES
        for label in labels_of(row)
    )


def _heads_responses(row: GridRow, below: list[GridRow]) -> bool:
    """Whether a row with no header that we know is a form's header, in whatever language."""
    labels = labels_of(row)
    if len(labels) > 1 and all(map(wording.reads_as_question, labels[1:])):
        return True
    own = columns_of(list(map(Heading, labels)), [row])
    if any(column.shape in (Shape.TIME, Shape.EMAIL) for column in own):
        return False
    return any(
        column.shape in (Shape.TIME, Shape.EMAIL)
        or (
            wording.has_question_mark(column.header)
            and column.texts
            and not any(map(wording.has_question_mark, column.counts))
        )
        for column in columns_of(list(map(Heading, labels)), below)
    )


def _refuse_snapshot_report(headers: list[str]) -> None:
    keys = set(map(header_key, headers))
    is_report = "votingpower" in keys and not keys.isdisjoint({"address", "authoripfshash"})
    if is_report and {"scenario", "question"}.isdisjoint(map(column_named, headers)):
        raise Invalid(
            "it is Snapshot's report of one proposal, which names neither the proposal nor its "
            "options. Bring in the votes with `sync-hermes snapshot import SPACE --team TEAM`."
        )


def _layout_of(headers: list[str], below: list[GridRow], options: ReadOptions) -> Layout:
    """A table that lacks a column is still a table, so that it gets a clear error."""
    given = {role_named(role.partition(":")[0]) for role in options.columns.values()}
    known = {column_named(one) for one in headers if not is_named_by_user(one, options)}
    # "Response #" and the like pass for `choice`, which proves nothing beside whole questions.
    asked = (one for one in headers if wording.has_question_mark(one))
    if "choice" not in map(header_key, headers) and any(map(wording.reads_as_question, asked)):
        known.discard("choice")
    if known & ONLY_IN_TABLES or given & (set(ROLES[Layout.TABLE]) - set(ROLES[Layout.FORM])):
        return Layout.TABLE
    if any(map(wording.reads_as_question, headers)):
        return Layout.FORM
    # Bare labels, as in `Name, Lunch, Venue`, are a form only if each person has one row.
    for at, header in enumerate(headers):
        if _given_role(header, options) == PERSON or wording.person_rank(header) is not None:
            people = [as_label(row.cells[at]) for row in below if at < len(row.cells)]
            is_form = header_key(header) != "person" and len(set(people)) == len(people)
            return Layout.FORM if is_form else Layout.TABLE
    return Layout.TABLE


def _filled(row: GridRow) -> int:
    return sum(not is_empty(cell) for cell in row.cells)
