"""A form's response sheet as records: a row is a person, and a column is a question."""

from collections import Counter
from collections.abc import Iterator

from sync_hermes.choices.readers.cells import as_label, listed, quoted
from sync_hermes.choices.readers.columns import header_key, place_person_column
from sync_hermes.choices.readers.form_columns import (
    TIME_HEADERS,
    is_bookkeeping,
    is_follow_up,
    person_rank,
)
from sync_hermes.choices.readers.header import Sheet
from sync_hermes.choices.readers.models import GridRow, ReadOptions, Record
from sync_hermes.choices.readers.table import filled_cells
from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import count_of, one_line


def form_records(sheet: Sheet, options: ReadOptions, notes: list[str]) -> Iterator[Record]:
    headers, rows = sheet.headers, list(sheet.rows)
    if not rows:
        return
    person = _place_person(headers, rows, options.person_column)
    shared = {"person": person, **_place_time(headers)}
    questions = _place_questions(headers, person)

    notes.append(
        f"Read as a form: {count_of(len(questions), 'question')}, "
        f"with people named by {quoted(headers[person])}."
    )
    used = {at for places in (shared, *questions) for at in places.values()}
    if ignored := [name for at, name in enumerate(headers) if name and at not in used]:
        notes.append(f"Ignored columns: {listed(ignored)}.")

    for row in rows:
        if row.fault or not _names_someone(row, person):
            yield Record(row.line, {}, row.fault or f"{quoted(headers[person])} names no person")
            continue
        for places in questions:
            cells = filled_cells(row, shared | places)
            if "choice" in cells:
                yield Record(row.line, cells | {"question": headers[places["choice"]]})


def _place_person(headers: list[str], rows: list[GridRow], person_column: str | None) -> int:
    if person_column:
        return place_person_column(headers, person_column)
    # The column that names the most people, since an address is often optional.
    candidates = [
        (-named, rank, at)
        for at, header in enumerate(headers)
        if (rank := person_rank(header)) is not None
        and (named := sum(_names_someone(row, at) for row in rows))
    ]
    if not candidates:
        raise Invalid(
            "it looks like an anonymous form: no column names the person, so the answers are "
            "nobody's. Collect a name or an email address, or give --person-column with one of "
            f"{listed(filter(None, headers))}."
        )
    return min(candidates)[-1]


def _names_someone(row: GridRow, at: int) -> bool:
    # Microsoft Forms writes "anonymous" for whoever did not sign in.
    return at < len(row.cells) and as_label(row.cells[at]).lower() not in ("", "anonymous")


def _place_time(headers: list[str]) -> dict[str, int]:
    keys = [header_key(header) for header in headers]
    return next(({"decided_at": keys.index(key)} for key in TIME_HEADERS if key in keys), {})


def _place_questions(headers: list[str], person: int) -> list[dict[str, int]]:
    """For each question, the position of its choice and, where it asks why, of its rationale."""
    questions: list[dict[str, int]] = []
    for at, header in enumerate(headers):
        if at == person or is_bookkeeping(header):
            continue
        if not is_follow_up(header):
            questions.append({"choice": at})
        elif questions:
            questions[-1].setdefault("rationale", at)

    if not questions:
        raise Invalid(f"the form has no question among its columns: {listed(headers)}.")
    asked = Counter(one_line(headers[places["choice"]]) for places in questions)
    if repeated := [question for question, times in asked.items() if times > 1]:
        raise Invalid(f"duplicate column {listed(repeated)}. Give each question its own header.")
    return questions
