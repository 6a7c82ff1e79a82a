"""What is known of a form's columns, as they are gone through from left to right."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sync_hermes.core.grids.cells import quoted
from sync_hermes.people.choices.readers.doubts import Doubt
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column
from sync_hermes.people.choices.readers.surveys.respondents import Naming

NEAR = 20  # How many questions back a reason's header may name its question.


@dataclass
class Question:
    text: str
    first: Column
    # The columns that hold the answer, by position. That of a box has its option.
    answers: dict[int, str | None] = field(default_factory=dict)
    reasons: list[Column] = field(default_factory=list)

    @cached_property
    def shown(self) -> str:
        return quoted(self.text)


class Verdict(NamedTuple):
    role: str
    detail: str = ""  # Why it is ignored, or which question it belongs to.


@dataclass
class FormPlan:
    person: Naming | None = None
    date: Column | None = None
    questions: list[Question] = field(default_factory=list)
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    current: Question | None = None  # The question that a reason would explain, so far.
    has_reasons_first: bool = False  # A reason stands before every question.

    def question_at(self, number: str) -> Question | None:
        at = int(number.lstrip("#")) - 1
        return next((one for one in self.questions if at in one.answers), None)

    def explained_by(self, column: Column) -> Question | None:
        """The question that the header names, as `Q1 reason` does, or else the one before it."""
        return self.named_in(column) or self.current

    def named_in(self, column: Column) -> Question | None:
        header = f" {wording.plain(column.header)} "
        for question in reversed(self.questions[-NEAR:]):
            code = question.first.heading.code or question.text.partition(" ")[0]
            names = [question.text, *[code] * wording.is_code(code)]
            if any(name and f" {name} " in header for name in map(wording.plain, names)):
                return question
        return None
