"""A choice table as records: a row is one choice."""

from collections.abc import Iterator

from sync_hermes.choices.readers.cells import as_label, is_empty, listed
from sync_hermes.choices.readers.columns import missing_columns, place_columns
from sync_hermes.choices.readers.header import Sheet
from sync_hermes.choices.readers.models import GridRow, ReadOptions, Record
from sync_hermes.core.errors import Invalid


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


def filled_cells(row: GridRow, places: dict[str, int]) -> dict[str, object]:
    return {
        column: row.cells[at]
        for column, at in places.items()
        if at < len(row.cells) and not is_empty(row.cells[at])
    }


def _is_in_place(cells: dict[str, object]) -> bool:
    """Whether a broken row still describes its scenario: a shifted choice is not an option."""
    offered = [option.strip() for option in as_label(cells.get("options")).split("|")]
    return "choice" in cells and as_label(cells["choice"]) in offered
