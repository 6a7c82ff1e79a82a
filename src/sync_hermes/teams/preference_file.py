"""Reads delegation preferences from a file, with the same care as a choice table."""

from pathlib import Path

from pydantic import ValidationError

from sync_hermes.api.choice_table import BadRow, listing
from sync_hermes.api.fields import explain
from sync_hermes.api.trust import MOST_ROWS, PreferenceRow
from sync_hermes.choices.readers import ReadOptions
from sync_hermes.choices.readers.cells import as_list, as_text, listed
from sync_hermes.choices.readers.columns import header_key
from sync_hermes.choices.readers.decoding import decode
from sync_hermes.choices.readers.delimited import delimited_grid
from sync_hermes.choices.readers.files import opening, read_file
from sync_hermes.choices.readers.formats import is_json, is_zip, refuse_other_formats
from sync_hermes.choices.readers.header import Sheet, find_header_with
from sync_hermes.choices.readers.json_rows import json_rows
from sync_hermes.choices.readers.limits import past_limit
from sync_hermes.choices.readers.mappings import sheet_of_mappings
from sync_hermes.choices.readers.models import GridRow
from sync_hermes.choices.readers.table import filled_cells
from sync_hermes.core.errors import Invalid

_COLUMNS = ("person", "delegate", "category")


def read_preferences(path: Path, encoding: str | None, notes: list[str]) -> list[PreferenceRow]:
    rows: list[PreferenceRow] = []
    bad_rows = []
    with opening(str(path)):
        sheet = _sheet(read_file(path), path.name, encoding, notes)
        keys = [header_key(header) for header in sheet.headers]
        places = {column: keys.index(column) for column in _COLUMNS if column in keys}
        if any(keys.count(column) > 1 for column in places):
            raise Invalid("a column is there twice. Remove or rename one.")
        if ignored := [h for at, h in enumerate(sheet.headers) if h and at not in places.values()]:
            notes.append(f"Ignored columns: {listed(ignored)}.")
        for row in sheet.rows:
            try:
                rows += _preferences(row, places)
            except ValueError as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                bad_rows.append(BadRow(line=row.line, cause=cause))
            if len(rows) + len(bad_rows) > MOST_ROWS:
                raise past_limit(MOST_ROWS, "preferences")
        if bad_rows:
            raise Invalid(f"nothing was imported, because of {listing(bad_rows)}")
        if not rows:
            raise Invalid("it holds no preferences. Give a file with at least one.")
    return rows


def _sheet(data: bytes, name: str, encoding: str | None, notes: list[str]) -> Sheet:
    if not data.strip():
        return Sheet([], iter(()))
    refuse_other_formats(data)
    if is_zip(data):
        raise Invalid("it is a workbook or an archive. Save the preferences as CSV.")
    text = decode(data, encoding, notes)
    if is_json(text, name):
        return sheet_of_mappings(json_rows(text), ReadOptions()) or Sheet([], iter(()))
    return find_header_with(delimited_grid(text), _COLUMNS[:2], "Name its columns so.")


def _preferences(row: GridRow, places: dict[str, int]) -> list[PreferenceRow]:
    if row.fault:
        raise ValueError(row.fault)
    cells = filled_cells(row, places)
    if missing := [column for column in _COLUMNS[:2] if column not in cells]:
        raise ValueError(f"{missing[0]} is empty")
    delegates = as_list(cells.pop("delegate"))
    if isinstance(delegates, str):
        delegates = [part for part in delegates.split("|") if part.strip()]
    whose = {column: as_text(cell) for column, cell in cells.items()}
    return [
        PreferenceRow.model_validate({**whose, "delegate": delegate, "line": row.line})
        for delegate in delegates
    ]
