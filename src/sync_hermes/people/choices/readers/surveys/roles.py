"""Decides what each column of a form becomes: person, date, question, reason or nothing.

What the user said comes first. Then a header that we know decides, and then what the column holds.
Where neither is enough, the result is a `Doubt`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import header_key, quoted
from sync_hermes.people.choices.readers.dates import read_moment
from sync_hermes.people.choices.readers.doubts import Doubt
from sync_hermes.people.choices.readers.models import DATE, IGNORE, PERSON, QUESTION, REASON
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column
from sync_hermes.people.choices.readers.surveys.judging import Judge, holds_timestamps
from sync_hermes.people.choices.readers.surveys.plan import FormPlan, Question, Verdict
from sync_hermes.people.choices.readers.surveys.respondents import Naming, find_respondent
from sync_hermes.people.choices.readers.surveys.ticks import Part, find_parts


def plan_form(
    columns: Sequence[Column], given: Mapping[int, str], lines: Sequence[int], *, needs_person: bool
) -> FormPlan:
    """`given` has the roles that the user named, by position, and `lines` has each row's line."""
    plan = FormPlan()
    if named := tuple(columns[at] for at, role in given.items() if role == PERSON):
        plan.person = Naming(named)
    elif needs_person:
        found = find_respondent([one for one in columns if one.at not in given], lines)
        if isinstance(found, Doubt):
            plan.doubts.append(found)
        else:
            plan.person = found
    for column in plan.person.columns if plan.person else ():
        plan.verdicts[column.at] = Verdict(PERSON)
    dates = [columns[at] for at, role in given.items() if role == DATE]
    unsettled = [one for one in columns if one.at not in given and one.at not in plan.verdicts]
    if date := dates[-1] if dates else _find_date(unsettled):
        plan.date, plan.verdicts[date.at] = date, Verdict(DATE)
    _Questions(plan, columns, given).place_all()
    return plan


def _find_date(columns: Sequence[Column]) -> Column | None:
    filled = [column for column in columns if column.texts]
    times = [column for column in filled if holds_timestamps(column)]
    ends = [column for column in filled if column.heading.is_the_tools] + times
    for keys, among in ((wording.TIMES, filled), (wording.END_TIMES, ends)):
        for key in keys:
            for column in among:
                if key in (header_key(column.header), header_key(column.heading.code)):
                    return column
    # Of the times at which a response began and ended, the later is that of the decision.
    return max(times, key=lambda one: (len(one.texts), _first_time(one), one.at), default=None)


def _first_time(column: Column) -> float:
    # Both times are mostly on one day, so it matters little whether the day or the month is first.
    with suppress(ValueError):
        if moment := read_moment(next(iter(column.texts.values())), None):
            return moment.timestamp()
    return 0


class _Questions:
    """Goes through the columns in order, since a reason belongs to a question before it."""

    def __init__(self, plan: FormPlan, columns: Sequence[Column], given: Mapping[int, str]) -> None:
        self._plan, self._given = plan, given
        self._left = [column for column in columns if column.at not in plan.verdicts]
        asked = [
            column
            for column in self._left
            if given.get(column.at, QUESTION) == QUESTION and not column.heading.is_the_tools
        ]
        self._parts = find_parts(asked)
        self._by_text: dict[str, Question] = {}  # Those that spread over several columns.
        self._aimed: list[tuple[Column, str]] = []  # Reasons that name their question's column.
        self._judge = Judge(plan, columns, asked)

    def place_all(self) -> None:
        offered = {at for doubt in self._plan.doubts for one in doubt.answers for at in one.roles}
        for column in self._left:
            if column.at in offered:
                self._plan.verdicts[column.at] = Verdict(IGNORE)
            elif part := self._parts.get(column.at):
                self._plan.verdicts[column.at] = self._add_part(column, part)
            else:
                self._place(column)
        for column, target in self._aimed:
            self._explain(self._plan.question_at(target), column)

    def _place(self, column: Column) -> None:
        role, _, target = self._given.get(column.at, "").partition(":")
        verdict = (
            Verdict(IGNORE if role == DATE else role) if role else self._judge.verdict_on(column)
        )
        if isinstance(verdict, Doubt):
            self._plan.doubts.append(verdict)
            # Go on with the likeliest answer, so that all the doubts are raised at once.
            likeliest, _, target = verdict.answers[0].roles[column.at].partition(":")
            verdict = Verdict(likeliest)
        if verdict.role == QUESTION:
            self._add_question(Question(column.header, column, {column.at: None}))
        elif verdict.role == REASON and target:
            # Its question may come later, so it is looked up once all are placed.
            self._aimed.append((column, target))
            self._plan.has_reasons_first |= not self._plan.questions
        elif verdict.role == REASON:
            self._explain(self._plan.explained_by(column), column)
        elif role and self._is_a_question(column):
            self._plan.current = None  # The reason for a question that is left out goes with it.
        self._plan.verdicts.setdefault(column.at, verdict)

    def _explain(self, question: Question | None, column: Column) -> None:
        if question:
            question.reasons.append(column)
            self._plan.verdicts[column.at] = Verdict(REASON, f"for {question.shown}")
        elif not self._plan.doubts:
            raise Invalid(
                f"{quoted(column.header)} has no question before it to explain. Name its "
                f"question's column, as in --column '#{column.at + 1}=rationale:#NUMBER'."
            )

    def _add_question(self, question: Question) -> None:
        self._plan.questions.append(question)
        self._plan.current = question

    def _add_part(self, column: Column, part: Part) -> Verdict:
        if part.is_repeat:
            return Verdict(IGNORE, "repeats its question's column")
        question = self._by_text.get(part.question)
        if question is None or question is not self._plan.current:
            question = self._by_text[part.question] = Question(part.question, column)
            self._add_question(question)
        question.answers[column.at] = part.option
        is_whole = column.header == part.question
        return Verdict(QUESTION, "" if is_whole else f"part of {question.shown}")

    def _is_a_question(self, column: Column) -> bool:
        verdict = self._judge.verdict_on(column)
        return isinstance(verdict, Verdict) and verdict.role == QUESTION
