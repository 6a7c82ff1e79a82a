"""Reads a choice table, in which a row is one choice."""

from collections.abc import Iterator

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, listed
from sync_hermes.core.grids.models import Sheet
from sync_hermes.core.grids.sheets import filled_cells
from sync_hermes.people.choices.readers.columns import missing_columns, place_columns
from sync_hermes.people.choices.readers.models import ReadOptions, Record


def table_records(sheet: Sheet, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    places = place_columns(sheet.headers, options.person_column)
    headers = sheet.headers if options.answered else [*sheet.headers, "choice"]
    if missing := missing_columns(headers, options.person_column):
        raise Invalid(
            f"missing column {', and '.join(missing)}. The header has "
            f"{listed(filter(None, sheet.headers))}. Add or rename a column; or, if each column "
            "is a form's question, give --layout form."
        )
    used = set(places.values())
    if ignored := [name for at, name in enumerate(sheet.headers) if name and at not in used]:
        notes.append(f"Ignored columns: {listed(ignored)}.")

    for row in sheet.rows:
        cells = filled_cells(row, places)
        if row.fault and not _is_in_place(cells):
            cells = {}
        yield Record(row.line, cells, row.fault)


def _is_in_place(cells: dict[str, object]) -> bool:
    """Whether a broken row's cells are still in their columns: its choice is among its options."""
    offered = [option.strip() for option in as_label(cells.get("options")).split("|")]
    return "choice" in cells and as_label(cells["choice"]) in offered
