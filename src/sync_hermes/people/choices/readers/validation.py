"""Validates records into `ChoiceRow`s, or into `BadRow`s that say what is wrong."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial

from pydantic import ValidationError

from sync_hermes.api.choice_table import SCENARIO_COLUMNS, AskedRow, BadRow, ChoiceRow
from sync_hermes.api.fields import explain
from sync_hermes.core.grids.cells import as_list, as_text
from sync_hermes.core.grids.limits import Limits
from sync_hermes.core.input_files import past_limit
from sync_hermes.core.progress import Progress
from sync_hermes.people.choices.readers.dates import infer_date_order, read_moment
from sync_hermes.people.choices.readers.models import DateOrder, ParsedFile, ReadOptions, Record

_STAGE = "Reading choices"
_REPORT_EVERY = 5_000

_DateReader = Callable[[object], datetime | None]


def validate(
    records: Iterable[Record],
    options: ReadOptions,
    notes: list[str],
    progress: Progress,
    zone: tzinfo = UTC,
) -> ParsedFile:
    progress(_STAGE, 0, None)
    waiting = deque(_within_limits(records, options.limits))
    total = len(waiting)
    dates = {record.line: record.cells.get("decided_at") for record in waiting}
    read_date = _date_reader(options.date_order or infer_date_order(dates.items()), zone)

    reading = ParsedFile(notes=notes)
    refused: list[Record] = []
    items = 0
    for done in range(1, total + 1):
        # Pop each record, so that a large file is not in memory twice.
        record = waiting.popleft()
        try:
            reading.rows.append(row := _choice_row(record, read_date, options.answered))
            if (items := items + row.items) > options.limits.cells:
                raise past_limit(options.limits.cells, "items in options and moved_by")
        except ValueError as error:
            refused.append(record)
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            bad_row = BadRow(line=record.line, cause=cause)
            # One line of a form yields many records. Report its bad date only once.
            if bad_row not in reading.bad_rows[-1:]:
                reading.bad_rows.append(bad_row)
        if done % _REPORT_EVERY == 0 or done == total:
            progress(_STAGE, done, total)
    _carry_over_scenarios(refused, reading.rows)
    return reading


def _date_reader(order: DateOrder | None, zone: tzinfo) -> _DateReader:
    read = partial(read_moment, order=order, zone=zone)
    # All the choices on one line of a form have the same date, which is slow to parse.
    read_text = lru_cache(maxsize=1)(read)
    return lambda cell: read_text(cell) if isinstance(cell, str) else read(cell)


def _within_limits(records: Iterable[Record], limits: Limits) -> Iterator[Record]:
    characters = 0
    for count, record in enumerate(records, 1):
        if count > limits.records:
            raise past_limit(limits.records, "choices")
        if limits.characters:
            characters += sum(len(cell) for cell in record.cells.values() if isinstance(cell, str))
            if characters > limits.characters:
                raise past_limit(limits.characters, "characters in all its choices")
        yield record


def _choice_row(record: Record, read_date: _DateReader, answered: bool = True) -> ChoiceRow:
    if record.fault:
        raise ValueError(record.fault)
    for column in ("person", "choice") if answered else ("person",):
        if column not in record.cells:
            raise ValueError(f"{column} is empty")
    values = {column: _value(column, cell, read_date) for column, cell in record.cells.items()}
    return (ChoiceRow if answered else AskedRow).model_validate(values | {"line": record.line})


def _value(column: str, cell: object, read_date: _DateReader) -> object:
    try:
        if column == "decided_at":
            return read_date(cell)
        return as_list(cell) if column in ("options", "moved_by") else as_text(cell)
    except ValueError as error:
        raise ValueError(f"{column}: {error}") from None


def _carry_over_scenarios(refused: list[Record], rows: list[ChoiceRow]) -> None:
    """Copies scenario details from bad rows to good ones, since only one row may have them."""
    lost: dict[tuple[str, str], object] = {}
    for record in refused:
        for column in SCENARIO_COLUMNS:
            if probe := _scenario_part(record, column):
                lost.setdefault((probe.scenario_id, column), getattr(probe, column))
    if not lost:
        return

    first_rows: dict[str, int] = {}
    for at, row in enumerate(rows):
        first_rows.setdefault(row.scenario_id, at)
        for column in SCENARIO_COLUMNS:
            if getattr(row, column):
                lost.pop((row.scenario_id, column), None)
    for (scenario, column), value in lost.items():
        if scenario in first_rows:
            at = first_rows[scenario]
            rows[at] = rows[at].model_copy(update={column: value})


def _scenario_part(record: Record, column: str) -> ChoiceRow | None:
    """Returns a dummy row with one column of the record's scenario, if that column is valid."""
    scenario = record.cells.get("scenario", record.cells.get("question"))
    if scenario is not None and column in record.cells:
        cells = {"person": "-", "choice": "-", "scenario": scenario, column: record.cells[column]}
        with suppress(ValueError):
            return _choice_row(Record(record.line, cells), _date_reader(None, UTC))
    return None
