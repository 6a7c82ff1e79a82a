"""Operations on recorded choices."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, ModelWrapValidatorHandler, PrivateAttr, model_validator

from sync_hermes.api.choice_table import MAX_ROWS, BadRow, ChoiceRow, refuse, sift
from sync_hermes.api.fields import (
    AboutPerson,
    AboutTeam,
    Input,
    Output,
    Page,
    PageSize,
    RowNumber,
    TeamHandle,
)
from sync_hermes.api.operation import Operation, Route
from sync_hermes.api.rules import ANYONE, PEOPLE, About, Rule

_LARGEST_BODY = 64 << 20


class NewChoices(AboutTeam):
    choices: list[ChoiceRow] = Field(min_length=1, max_length=MAX_ROWS)
    skip_bad: bool = Field(False, description="Name the bad rows, and take all the others.")
    reword: bool = Field(False, description="Let a row change its scenario's stored question.")

    _malformed: list[BadRow] = PrivateAttr(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _row_by_row(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """So that a malformed row is named, and can be skipped, like one in a file."""
        cells = given.get("choices") if isinstance(given, dict) else None
        if not isinstance(cells, list | tuple) or len(cells) > MAX_ROWS:
            return validate(given)
        rows, malformed = sift(cells)
        if malformed and not (rows and given.get("skip_bad") is True):
            raise refuse(malformed)
        new = validate({**given, "choices": rows})
        new._malformed = malformed
        return new

    @property
    def malformed(self) -> list[BadRow]:
        return self._malformed


class Recorded(Output):
    choices: int = Field(description="In the input, a person and scenario counted once.")
    people: int
    scenarios: int
    added: int
    updated: int
    unchanged: int = Field(description="Already stored, or older than the choice that stands.")
    skipped: list[BadRow]
    notes: list[str]

    def include(self, skipped: list[BadRow], notes: list[str]) -> None:
        """Adds what a reader had to say of the same input."""
        self.skipped = sorted(skipped + self.skipped, key=lambda bad: bad.line)
        self.notes = notes + self.notes


class Choice(Output):
    id: int
    team: str
    scenario: str
    question: str
    choice: str
    first_choice: str | None
    rationale: str
    moved_by: list[str]
    decided_at: datetime
    dated: bool = Field(description="If false, `decided_at` is when the choice was recorded.")
    recorded_by: str | None = Field(description="None for the operator, or a saved source.")


class ChoiceQuery(AboutPerson, Page):
    team: TeamHandle | None = None


class Choices(Output):
    choices: list[Choice]
    total: int


class RecentQuery(AboutPerson):
    limit: PageSize = 10


class RecentDecisions(Output):
    decisions: list[Choice]


class ChoiceId(Input):
    id: RowNumber


RECORD_CHOICES = Operation(
    "record_choices",
    "Record choices, all or none. Profiles are current when it returns.",
    NewChoices,
    Recorded,
    Rule(PEOPLE, About.TEAM, founds_team=True, private_too=True),
    Route("POST", "/choices", max_body=_LARGEST_BODY),
    writes=True,
)
PREVIEW_CHOICES = Operation(
    "preview_choices",
    "What recording these choices would do, or why it would be refused. Nothing is stored.",
    NewChoices,
    Recorded,
    RECORD_CHOICES.rule,
    Route("POST", "/choices/preview", max_body=_LARGEST_BODY),
)
LIST_CHOICES = Operation(
    "list_choices",
    "A person's choices, newest first.",
    ChoiceQuery,
    Choices,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/choices"),
)
GET_RECENT_DECISIONS = Operation(
    "get_recent_decisions",
    "The user's latest recorded decisions, with their own reasons, newest first.",
    RecentQuery,
    RecentDecisions,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/recent-decisions"),
    tool=True,
)
DELETE_CHOICE = Operation(
    "delete_choice",
    "Delete one's own choice, and recompute all that was derived from it.",
    ChoiceId,
    Choice,
    Rule(PEOPLE, About.CALLER),
    Route("DELETE", "/choices/{id}"),
    writes=True,
)

OPERATIONS = (RECORD_CHOICES, PREVIEW_CHOICES, LIST_CHOICES, GET_RECENT_DECISIONS, DELETE_CHOICE)
