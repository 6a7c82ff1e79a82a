"""Records as rows of the choice table, or as bad rows that name their cause."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from pydantic import ValidationError

from sync_hermes.api.choice_table import MAX_ROWS, AskedRow, BadRow, ChoiceRow
from sync_hermes.api.fields import explain
from sync_hermes.choices.readers.cells import as_list, as_text
from sync_hermes.choices.readers.dates import infer_date_order, read_moment
from sync_hermes.choices.readers.limits import past_limit
from sync_hermes.choices.readers.models import DateOrder, Reading, ReadOptions, Record
from sync_hermes.core.progress import Progress

_STAGE = "Reading choices"
_REPORT_EVERY = 5_000
_SCENARIO_COLUMNS = ("question", "context", "category", "options")


def validate(
    records: Iterable[Record], options: ReadOptions, notes: list[str], progress: Progress
) -> Reading:
    progress(_STAGE, 0, None)
    waiting = deque(islice(records, MAX_ROWS + 1))
    total = len(waiting)
    if total > MAX_ROWS:
        raise past_limit(MAX_ROWS, "choices")
    order = options.date_order or infer_date_order(
        (record.line, record.cells.get("decided_at")) for record in waiting
    )

    reading = Reading(notes=notes)
    refused: list[Record] = []
    for done in range(1, total + 1):
        # Taken off the queue, so that a large file is not held twice.
        record = waiting.popleft()
        try:
            reading.rows.append(_choice_row(record, order, options.answered))
        except ValueError as error:
            refused.append(record)
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            bad_row = BadRow(line=record.line, cause=cause)
            # One line of a form is many records, which its bad date spoils alike.
            if bad_row not in reading.bad_rows[-1:]:
                reading.bad_rows.append(bad_row)
        if done % _REPORT_EVERY == 0 or done == total:
            progress(_STAGE, done, total)
    _carry_over_scenarios(refused, reading.rows)
    return reading


def _choice_row(record: Record, order: DateOrder | None, answered: bool = True) -> ChoiceRow:
    if record.fault:
        raise ValueError(record.fault)
    for column in ("person", "choice") if answered else ("person",):
        if column not in record.cells:
            raise ValueError(f"{column} is empty")
    values = {column: _value(column, cell, order) for column, cell in record.cells.items()}
    return (ChoiceRow if answered else AskedRow).model_validate(values | {"line": record.line})


def _value(column: str, cell: object, order: DateOrder | None) -> object:
    try:
        if column == "decided_at":
            return read_moment(cell, order)
        return as_list(cell) if column in ("options", "moved_by") else as_text(cell)
    except ValueError as error:
        raise ValueError(f"{column}: {error}") from None


def _carry_over_scenarios(refused: list[Record], rows: list[ChoiceRow]) -> None:
    """A scenario may be described on one row only. Skipping that row must not lose it."""
    lost: dict[tuple[str, str], object] = {}
    for record in refused:
        for column in _SCENARIO_COLUMNS:
            if probe := _scenario_part(record, column):
                lost.setdefault((probe.scenario_id, column), getattr(probe, column))
    if not lost:
        return

    first_rows: dict[str, int] = {}
    for at, row in enumerate(rows):
        first_rows.setdefault(row.scenario_id, at)
        for column in _SCENARIO_COLUMNS:
            if getattr(row, column):
                lost.pop((row.scenario_id, column), None)
    for (scenario, column), value in lost.items():
        if scenario in first_rows:
            at = first_rows[scenario]
            rows[at] = rows[at].model_copy(update={column: value})


def _scenario_part(record: Record, column: str) -> ChoiceRow | None:
    """A stand-in row with one column of the record's scenario, if that column is itself valid."""
    scenario = record.cells.get("scenario", record.cells.get("question"))
    if scenario is not None and column in record.cells:
        cells = {"person": "-", "choice": "-", "scenario": scenario, column: record.cells[column]}
        with suppress(ValueError):
            return _choice_row(Record(record.line, cells), None)
    return None
