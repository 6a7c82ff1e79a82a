"""Reads a form's response sheet, in which a row is a person and a column is a question."""

import re
from collections import Counter
from collections.abc import Iterator

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, listed, quoted
from sync_hermes.core.grids.models import GridRow, Sheet
from sync_hermes.core.grids.sheets import filled_cells
from sync_hermes.core.text import count_of, fold, one_line
from sync_hermes.people.choices.readers.columns import (
    column_named,
    header_keys,
    place_person_column,
)
from sync_hermes.people.choices.readers.models import ReadOptions, Record

# Each list is in order of preference. Email comes before name, which two people may share.
PERSON_HEADERS = header_keys(
    "person, handle, email, email address, your email, your email address, what is your email, "
    "what is your email address, work email, E-Mail-Adresse, adresse e-mail, "
    "dirección de correo electrónico, endereço de e-mail, username, name, full name, your name, "
    "your full name, what is your name, what's your name, nom, nombre, nome"
)
TIME_HEADERS = header_keys(
    "completion time, timestamp, submitted at, submitted, submit date, submit date (UTC), "
    "submission date, Zeitstempel, horodateur, marca temporal, carimbo de data/hora, decided at, "
    "datetime, date, start time"
)
_BOOKKEEPING = header_keys(
    "id, response id, submission id, network id, ip address, last modified time, start date, "
    "start date (UTC), end date, language, score, total score, total points, quiz feedback, "
    "grade posted time, first name, last name, surname, comment, comments, any comments, "
    "other comments, any other comments, additional comments, anything else, notes"
)
_QUIZ_MARKS = re.compile(r"^(points|feedback) - |\[(score|feedback)\]$", re.IGNORECASE)

# Matched against a header's words alone, so "Why? (2)" is "why". "Why do users leave?" is no match.
_FOLLOW_UP = re.compile(
    r"(q |question |and |please |briefly |optional )*"
    r"(why( not| or why not| why not| so| is that)?"
    r"|why (this|that)( choice| answer| option| one)?"
    r"|why (did|do) you (choose|pick|select|vote|answer|say|think so|think that)\b.*"
    r"|(what is |what s |give )?(your )?(reasons?|reasoning|rationale|explanation)"
    r"( for (your|this|that|q|question)\b.*)?"
    r"|(can you |could you )?(explain|elaborate|justify)( why| your .*)?|tell us why"
    r"|warum|pourquoi|por qué|por quê|为什么|為什麼)"
    r"( optional| q| question)?"
)
_FOLLOW_UP_SUFFIX = re.compile(r"([-–:]\s+|[(\[])(why|reason|rationale)[?)\]]*$", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_QUESTION = re.compile(r"[?？]|^(q|question)[\s_]*\d", re.IGNORECASE)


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


def person_rank(header: str) -> int | None:
    """Ranks a header as the person column, with 0 the best. Returns None if it is not one."""
    key = header_key(re.sub(r"\([^()]*\)$", "", header))
    if key in PERSON_HEADERS:
        return PERSON_HEADERS.index(key)
    return len(PERSON_HEADERS) if column_named(header) == "person" else None


def is_bookkeeping(header: str) -> bool:
    key = header_key(header)
    return (
        header in ("", "#")
        or key in _BOOKKEEPING
        or key in TIME_HEADERS
        or person_rank(header) is not None
        or bool(_QUIZ_MARKS.search(header))
    )


def is_follow_up(header: str) -> bool:
    words = " ".join(_WORD.findall(fold(header)))
    return bool(_FOLLOW_UP.fullmatch(words) or _FOLLOW_UP_SUFFIX.search(header))


def reads_as_question(header: str) -> bool:
    asks = bool(_QUESTION.search(header)) or len(header.split()) >= 3
    return asks and not (is_bookkeeping(header) or is_follow_up(header))


def _place_person(headers: list[str], rows: list[GridRow], person_column: str | None) -> int:
    if person_column:
        return place_person_column(headers, person_column)
    # Prefer the column that names the most people, since an email address is often optional.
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
    """Returns the position of each question's choice column, and of its "why" column if any."""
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
