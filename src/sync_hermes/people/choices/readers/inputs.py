"""The entry points: reads choices from a path, from bytes or from the rows of a query."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from sync_hermes.core.decoding import decode
from sync_hermes.core.errors import Invalid
from sync_hermes.core.file_formats import is_json, is_zip, plain_text, refuse_other_formats
from sync_hermes.core.grids.delimited import delimited_grid
from sync_hermes.core.grids.json_rows import json_rows
from sync_hermes.core.grids.sheets import sheet_of_mappings
from sync_hermes.core.input_files import (
    check_size,
    errors_prefixed,
    file_errors_prefixed,
    read_file,
)
from sync_hermes.core.progress import Progress, silent
from sync_hermes.people.choices.readers.column_uses import note_on_ignored
from sync_hermes.people.choices.readers.columns import column_named, is_known_header
from sync_hermes.people.choices.readers.form import form_records
from sync_hermes.people.choices.readers.header import find_header, is_named_by_user
from sync_hermes.people.choices.readers.loomio import loomio_records
from sync_hermes.people.choices.readers.models import (
    SAVE_AS,
    ChoiceSheet,
    Heading,
    Layout,
    ParsedFile,
    ReadOptions,
)
from sync_hermes.people.choices.readers.polis import is_polis_file, polis_records, read_polis_folder
from sync_hermes.people.choices.readers.table import query_records, table_records
from sync_hermes.people.choices.readers.validation import validate
from sync_hermes.people.choices.readers.workbook import open_workbook

_DEFAULTS = ReadOptions()
_LAYOUTS = {Layout.TABLE: table_records, Layout.FORM: form_records, Layout.LOOMIO: loomio_records}


def read_path(
    path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent
) -> ParsedFile:
    """Reads the choices in a file, or in a Polis export given by its folder or one of its files.

    An invalid row becomes a `BadRow`. An unreadable file raises `NotFound`, `Invalid` or
    `TooLarge`, and one whose columns leave a doubt raises `Unsure`.
    """
    with file_errors_prefixed(str(path)):
        if path.is_dir():
            return _not_empty(_read_polis(path, options, progress))
        data = read_file(path)
        if is_polis_file(data):
            return _not_empty(_read_polis(path.parent, options, progress))
    return read_bytes(data, str(path), options, progress)


def read_bytes(
    data: bytes, name: str, options: ReadOptions = _DEFAULTS, progress: Progress = silent
) -> ParsedFile:
    """The choices in a file's content. `name` is for messages, and a hint to the format."""
    with errors_prefixed(name):
        check_size(len(data))
        refuse_other_formats(data, SAVE_AS)
        if is_polis_file(data):
            raise Invalid("it is one file of a Polis export. Give the export's folder instead.")
        if is_zip(data):
            return _not_empty(_read_workbook(data, options, progress))
        return _not_empty(_read_text(data, name, options, progress))


def read_records(
    records: Iterable[tuple[int, Mapping[str, object]]], options: ReadOptions = _DEFAULTS
) -> ParsedFile:
    """The choices in a query's rows, each given with its position from 1. There may be none."""
    with errors_prefixed("The query's result"):
        if (sheet := _sheet_of(records, options)) is None:
            return ParsedFile()
        found = query_records(sheet, options)
        return validate(found.each, options, note_on_ignored(found.columns), silent)


def _read_polis(folder: Path, options: ReadOptions, progress: Progress) -> ParsedFile:
    if options.columns or options.person:
        raise Invalid("a Polis export has fixed columns. Leave out --column and --person.")
    notes: list[str] = []
    export = read_polis_folder(folder, options, notes)
    return validate(polis_records(export, notes), options, notes, progress)


def _read_workbook(data: bytes, options: ReadOptions, progress: Progress) -> ParsedFile:
    notes: list[str] = []
    with open_workbook(data, options, notes) as sheet:
        return _read_sheet(sheet, options, notes, progress)


def _read_text(data: bytes, name: str, options: ReadOptions, progress: Progress) -> ParsedFile:
    notes: list[str] = []
    text = plain_text(decode(data, options.encoding, notes), SAVE_AS)
    if is_json(text, name):
        rows = json_rows(text, options.limits, lambda key: column_named(key) == "choice", "choices")
        sheet = _sheet_of(rows, options)
    else:
        grid = delimited_grid(
            text, lambda cell: is_known_header(cell) or is_named_by_user(cell, options)
        )
        sheet = find_header(grid, options)
    return _read_sheet(sheet, options, notes, progress)


def _sheet_of(rows: Iterable[tuple[int, object]], options: ReadOptions) -> ChoiceSheet | None:
    if (sheet := sheet_of_mappings(rows, options.limits)) is None:
        return None
    headings = [Heading(header) for header in sheet.headers]
    return ChoiceSheet(headings, sheet.rows, Layout(options.layout or Layout.TABLE))


def _read_sheet(
    sheet: ChoiceSheet | None, options: ReadOptions, notes: list[str], progress: Progress
) -> ParsedFile:
    if sheet is None:
        return ParsedFile()
    found = _LAYOUTS[sheet.layout](sheet, options, notes)
    reading = validate(found.each, options, notes, progress, sheet.zone)
    reading.notes += note_on_ignored(found.columns)
    reading.layout, reading.columns = sheet.layout, found.columns
    return reading


def _not_empty(reading: ParsedFile) -> ParsedFile:
    if not (reading.rows or reading.bad_rows):
        raise Invalid("it holds no choices. Give a file with at least one.")
    return reading
