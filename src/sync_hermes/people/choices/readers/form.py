"""Reads a form's response sheet, in which a row is a person and a column is a question."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, is_empty, listed
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.grids.sheets import filled_cells
from sync_hermes.core.text import count_of, one_line
from sync_hermes.people.choices.readers.column_uses import given_roles
from sync_hermes.people.choices.readers.doubts import Unsure
from sync_hermes.people.choices.readers.journals import doubt_about_form
from sync_hermes.people.choices.readers.models import (
    DATE,
    IGNORE,
    PERSON,
    ChoiceSheet,
    Layout,
    ReadOptions,
    Record,
    Records,
)
from sync_hermes.people.choices.readers.surveys import qualtrics, wording
from sync_hermes.people.choices.readers.surveys.contents import columns_of
from sync_hermes.people.choices.readers.surveys.plan import FormPlan
from sync_hermes.people.choices.readers.surveys.roles import plan_form
from sync_hermes.people.choices.readers.surveys.ticks import UNTICKED


def form_records(sheet: ChoiceSheet, options: ReadOptions, notes: list[str]) -> Records:
    rows = list(sheet.rows)
    if sheet.tool == "Qualtrics":
        rows = qualtrics.real_responses(sheet.headings, rows, notes)
    if not rows:
        return Records([], [])
    columns = columns_of(sheet.headings, rows)
    given = given_roles(sheet.headings, options, Layout.FORM)
    is_guessed = not (sheet.tool or options.layout or PERSON in given.values())
    if is_guessed and (doubts := doubt_about_form(columns, needs_person=not options.person)):
        raise Unsure(doubts, [column.used_as(IGNORE) for column in columns], Layout.TABLE)
    plan = plan_form(columns, given, [row.line for row in rows], needs_person=not options.person)
    uses = [column.used_as(*plan.verdicts[column.at]) for column in columns]
    if plan.doubts:
        raise Unsure(plan.doubts, uses, Layout.FORM)
    _check_questions(plan, sheet.headers)

    kind = f"a {sheet.tool} export" if sheet.tool else "a form"
    whose = f"with people named by {plan.person.header}" if plan.person else "all by one person"
    notes.append(f"Read as {kind}: {count_of(len(plan.questions), 'question')}, {whose}.")
    notes += qualtrics.note_on_numbers(columns)
    return Records(_records(rows, plan, options.person), uses)


def _check_questions(plan: FormPlan, headers: list[str]) -> None:
    if not plan.questions:
        raise Invalid(f"the form has no question among its columns: {listed(headers)}.")
    asked = Counter(one_line(question.text) for question in plan.questions)
    if repeated := [question for question, times in asked.items() if times > 1]:
        raise Invalid(f"duplicate column {listed(repeated)}. Give each question its own header.")


def _records(rows: Sequence[GridRow], plan: FormPlan, only_person: str | None) -> Iterator[Record]:
    names = plan.person.names() if plan.person else {}
    dated = {DATE: plan.date.at} if plan.date else {}
    asked = {at: (one, q.answers[at]) for one, q in enumerate(plan.questions) for at in q.answers}
    explained = {why.at: one for one, q in enumerate(plan.questions) for why in q.reasons}
    # Someone who opened the form and left has no name either, and that is no fault.
    answered = (
        (index, row)
        for index, row in enumerate(rows)
        if row.fault or any(at in asked and not is_empty(cell) for at, cell in enumerate(row.cells))
    )
    for index, row in answered:
        if row.fault or not (person := only_person or names.get(index)):
            nobody = f"{plan.person and plan.person.header} names no person"
            yield Record(row.line, {}, row.fault or nobody)
            continue
        answers: dict[int, list[object]] = {}
        reasons: dict[int, list[object]] = {}
        for at, cell in enumerate(row.cells):
            if is_empty(cell):
                continue
            if at in explained:
                reasons.setdefault(explained[at], []).append(cell)
            elif at in asked:
                number, option = asked[at]
                if option is None or as_label(cell).lower() not in UNTICKED:
                    answers.setdefault(number, []).append(option or cell)
        shared = {"person": person, **filled_cells(row, dated)}
        for number, parts in answers.items():
            cells = {"question": plan.questions[number].text, "choice": _choice_of(parts)}
            if number in reasons:
                cells["rationale"] = _joined(reasons[number], "\n\n")
            yield Record(row.line, shared | cells)


def _choice_of(parts: list[object]) -> object:
    """Joins the ticked boxes. What was typed beside "Other" stands in for that word."""
    if len(parts) > 1 and not wording.is_other_option(as_label(parts[-1])):
        parts = [part for part in parts if not wording.is_other_option(as_label(part))]
    return _joined(parts, ", ")


def _joined(cells: list[object], separator: str) -> object:
    if len(cells) == 1:
        return cells[0]
    # A cell without text, such as a spreadsheet's error, is passed on to make its row bad.
    unreadable = (cell for cell in cells if not as_label(cell))
    return next(unreadable, None) or separator.join(map(as_label, cells))
