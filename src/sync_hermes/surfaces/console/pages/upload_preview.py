"""What the preview of an upload shows: its columns, its open questions and some of its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.choices import Lookalike, Recorded
from sync_hermes.core.text import fold, listed
from sync_hermes.people.choices.readers import ParsedFile
from sync_hermes.people.choices.readers.column_uses import ROLES
from sync_hermes.people.choices.readers.doubts import Doubt
from sync_hermes.people.choices.readers.models import IGNORE, ColumnUse, Layout
from sync_hermes.surfaces.console.pages.upload_settings import UploadSettings, answer_as_field

_FIRST_ROWS = 8
_MARKED_ROWS = 40
# A form may have 1,000 fields, and each of these is one.
_MOST_COLUMNS, _MOST_QUESTIONS = 700, 100
_LABELS = {
    "decided_at": "Date",
    "rationale": "Reason",
    "scenario": "Scenario id",
    IGNORE: "Ignored",
}

_Options = list[tuple[str, str]]  # Each option's value and label.


class Question(NamedTuple):
    field: str
    text: str
    options: _Options


class ShownRow(NamedTuple):
    line: int
    row: ChoiceRow | None  # None if it could not be read.
    person: str = ""
    question: str = ""
    left_out: Sequence[str] = ()  # Why it is.
    warnings: Sequence[str] = ()


@dataclass
class Preview:
    name: str
    packed: str
    settings: UploadSettings
    layout: Layout | None
    columns: list[ColumnUse]
    doubts: Sequence[Doubt] = ()
    # These two are set once no column is in doubt.
    reading: ParsedFile | None = None
    recorded: Recorded | None = None
    refusal: str | None = None  # Why the person's last change was not made.

    @property
    def can_be_recorded(self) -> bool:
        return self.recorded is not None and not self.recorded.lookalikes

    @property
    def may_be_one_person(self) -> bool:
        return bool(self.settings.person) or any(one.may_be_one_person for one in self.doubts)

    @property
    def questions(self) -> list[Question]:
        """What the person must settle. One without options is settled in the table of columns."""
        questions = [
            Question(
                f"doubt:{number}",
                doubt.question[:1].upper() + doubt.question[1:],
                [(answer_as_field(answer), answer.label) for answer in doubt.answers],
            )
            for number, doubt in enumerate(self.doubts)
        ]
        questions += map(_who_is, self.recorded.lookalikes if self.recorded else ())
        return questions[:_MOST_QUESTIONS]

    def columns_shown(self, *, ignored: bool) -> list[tuple[ColumnUse, _Options]]:
        """Each column with what it can become. The first option is blank, and changes nothing."""
        in_doubt = {doubt.about for doubt in self.doubts}
        roles = ROLES[self.layout] if self.layout else ()
        return [
            (
                column,
                [("", _label(column.role)), *((r, _label(r)) for r in roles if r != column.role)],
            )
            for column in self.columns[:_MOST_COLUMNS]
            if (column.role == IGNORE) == ignored and column.number - 1 not in in_doubt
        ]

    @property
    def rows(self) -> list[ShownRow]:
        """The first rows, and then those that are left out or may hold a slip."""
        if not (self.reading and self.recorded):
            return []
        rows, skipped = self.reading.rows, self.recorded.skipped
        marks: dict[tuple[int | None, str], tuple[list[str], list[str]]] = {}
        for one in self.recorded.marks:
            marks.setdefault((one.line, one.scenario), ([], []))[not one.left_out].append(one.cause)
        # A file may give a scenario's question in only one of its rows.
        wording = {row.scenario_id: row.question for row in rows if row.question}
        meant = {fold(name): handle for name, handle in self.settings.names.items()}

        def shown(row: ChoiceRow) -> ShownRow:
            person = meant.get(fold(row.person), row.person)
            question = row.question or wording.get(row.scenario_id, row.scenario_id)
            causes = marks.get((row.line, row.scenario_id), ())
            return ShownRow(row.line or 0, row, person, question, *causes)

        # A line of a form holds many choices, so a bad one among them gets a row of its own.
        bad_lines = set() if self.layout is Layout.FORM else {bad.line for bad in skipped}
        good = [row for row in rows if row.line not in bad_lines]
        marked = [row for row in good[_FIRST_ROWS:] if (row.line, row.scenario_id) in marks]
        chosen = [ShownRow(bad.line, None, left_out=[bad.cause]) for bad in skipped[:_MARKED_ROWS]]
        chosen += map(shown, [*good[:_FIRST_ROWS], *marked[:_MARKED_ROWS]])
        return sorted(chosen, key=lambda one: one.line)


def _who_is(one: Lookalike) -> Question:
    options = [*((handle, handle) for handle in one.may_be), (one.name, "Someone new")]
    text = f"Who is '{one.name}'? The name is much like {listed(one.may_be)}."
    return Question(f"who:{one.name}", text, options)


def _label(role: str) -> str:
    return _LABELS.get(role, role.replace("_", " ").capitalize())
