"""Reads a choice table, in which a row is one choice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, listed, quoted
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.grids.sheets import filled_cells
from sync_hermes.people.choices.readers.column_uses import given_roles
from sync_hermes.people.choices.readers.columns import claims_on_columns, missing_columns
from sync_hermes.people.choices.readers.doubts import Answer, Doubt, Unsure
from sync_hermes.people.choices.readers.header import ONLY_IN_TABLES
from sync_hermes.people.choices.readers.journals import (
    as_a_journal,
    doubt_about_titles,
    who_decided,
)
from sync_hermes.people.choices.readers.models import (
    IGNORE,
    PERSON,
    ChoiceSheet,
    ColumnUse,
    Layout,
    ReadOptions,
    Record,
    Records,
)
from sync_hermes.people.choices.readers.surveys.contents import Column, columns_of
from sync_hermes.people.choices.readers.surveys.respondents import full_name, with_other_half

_ROWS_EXAMINED = 200

_Places = dict[str, list[int]]  # The positions of each column of the choice table.


def table_records(sheet: ChoiceSheet, options: ReadOptions, notes: list[str]) -> Records:
    top = list(islice(sheet.rows, _ROWS_EXAMINED))
    columns = columns_of(sheet.headings, top)
    given = given_roles(sheet.headings, options, Layout.TABLE)
    places = _place(sheet.headers, given, options)
    doubts = [
        _doubt_between(name, [columns[at] for at in positions])
        for name, positions in places.items()
        if len(positions) > 1 and positions[0] not in given
    ]
    is_guessed = options.answered and not (options.person or PERSON in given.values())
    taken = {*given, *(at for name, ats in places.items() if name != PERSON for at in ats)}
    free = [column for column in columns if column.at not in taken]
    if missing := _missing(places, options):
        cause = _lacking(missing, sheet.headers)
        if missing == [PERSON] and is_guessed:
            doubts.append(who_decided(f"{cause} Which column says who decided?", free))
        else:
            is_open = options.answered and not given and {"scenario", "question"}.isdisjoint(places)
            answers = as_a_journal(columns) if is_open else []
            doubts.append(Doubt(f"{cause} {_how_to_add(places, columns)}", answers))
    elif is_guessed and not doubts:
        person = columns[places[PERSON][0]]
        scenarios = columns[(places.get("scenario") or places["question"])[0]]
        doubts += doubt_about_titles(person, scenarios, free)
        places[PERSON] = [] if doubts else [one.at for one in with_other_half(person, free).columns]
    if doubts:
        raise Unsure(doubts, _uses(columns, places), Layout.TABLE)
    records = _records(chain(top, sheet.rows), places, options.person)
    return Records(records, _uses(columns, places))


def query_records(sheet: ChoiceSheet, options: ReadOptions) -> Records:
    """Reads a query's rows by their headers alone, since nobody is there to be asked."""
    places = _place(sheet.headers, {}, options)
    for name, positions in places.items():
        if len(positions) > 1:
            rivals = listed(sheet.headers[at] for at in positions)
            raise Invalid(f"{rivals} could each be the column {name}. Rename the right one.")
    if missing := _missing(places, options):
        raise Invalid(f"{_lacking(missing, sheet.headers)} Add or rename a column.")
    uses = _uses(columns_of(sheet.headings, []), places)
    return Records(_records(sheet.rows, places, None), uses)


def _place(headers: Sequence[str], given: dict[int, str], options: ReadOptions) -> _Places:
    places = claims_on_columns({at: one for at, one in enumerate(headers) if at not in given})
    # Only the person can be made of several columns. Of any other role, the last one given counts.
    places |= {role: [at] for at, role in given.items() if role != IGNORE}
    if named := [at for at, role in given.items() if role == PERSON]:
        places[PERSON] = named
    if options.person:
        places.pop(PERSON, None)
    return places


def _missing(places: _Places, options: ReadOptions) -> list[str]:
    implied = [PERSON if options.person else None, None if options.answered else "choice"]
    return missing_columns([*places, *implied])


def _lacking(missing: list[str], headers: Sequence[str]) -> str:
    return (
        f"missing column {', and '.join(missing)}. The header has {listed(filter(None, headers))}."
    )


def _how_to_add(places: _Places, columns: Sequence[Column]) -> str:
    fix = "Add a column, or say which one it is, as in --column HEADER=choice."
    people = columns[places[PERSON][0]] if PERSON in places else None
    # As a form, a table would have its headers stored as questions.
    if ONLY_IN_TABLES.isdisjoint(places) and people and len(people.counts) == len(people.texts):
        return f"{fix} If each column is a form's question, give --layout form."
    return fix if "choice" not in places else fix.replace("=choice", "=question")


def _doubt_between(name: str, rivals: Sequence[Column]) -> Doubt:
    headers = listed(column.header for column in rivals)
    question = f"{headers} could each be the column {name}. Which is it?"
    if len({header_key(column.header) for column in rivals}) < len(rivals):
        question = f"duplicate column {name}: {headers}. Which is the right one?"
    answers = [
        Answer(f"{quoted(column.header)} ({listed(column.examples)})", {column.at: name})
        for column in rivals[:5]
    ]
    return Doubt(question, answers)


def _uses(columns: Sequence[Column], places: _Places) -> list[ColumnUse]:
    roles = {at: name for name, positions in places.items() for at in positions}
    return [column.used_as(roles.get(column.at, IGNORE)) for column in columns]


def _records(rows: Iterable[GridRow], places: _Places, person: str | None) -> Iterator[Record]:
    firsts = {name: positions[0] for name, positions in places.items()}
    name_parts = places.get(PERSON, [])
    for row in rows:
        cells = filled_cells(row, firsts)
        if person:
            cells[PERSON] = person
        elif name_parts[1:]:
            parts = [as_label(row.cells[at]) for at in name_parts if at < len(row.cells)]
            cells |= {PERSON: name} if (name := full_name(parts)) else {}
        if row.fault and not _is_in_place(cells):
            cells = {}
        yield Record(row.line, cells, row.fault)


def _is_in_place(cells: dict[str, object]) -> bool:
    """Whether a broken row's cells are still in their columns: its choice is among its options."""
    offered = [option.strip() for option in as_label(cells.get("options")).split("|")]
    return "choice" in cells and as_label(cells["choice"]) in offered
