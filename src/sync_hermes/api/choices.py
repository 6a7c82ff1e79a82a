"""Operations on recorded choices."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, ModelWrapValidatorHandler, PrivateAttr, model_validator

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, Rule
from sync_hermes.api.choice_table import BadRow, ChoiceRow, Mark, refuse, validate_rows
from sync_hermes.api.fields import (
    AboutPerson,
    AboutTeam,
    Input,
    Output,
    Page,
    PageSize,
    PersonHandle,
    RowNumber,
    TeamHandle,
)
from sync_hermes.api.operation import Operation, Route
from sync_hermes.core.grids.limits import MAX_RECORDS

_LARGEST_BODY = 64 << 20
_MAX_NAMES = 10_000
MAX_MARKS = 1_000


class NewChoices(AboutTeam):
    choices: list[ChoiceRow] = Field(min_length=1, max_length=MAX_RECORDS)
    skip_bad: bool = Field(False, description="Name the bad rows, and take all the others.")
    reword: bool = Field(False, description="Let a row change its scenario's stored question.")
    even_if_deleted: bool | None = Field(
        None,
        description="Record one's own choice even if it was deleted earlier. By default this is "
        "true for a single row sent with one's own key. An importer sends false.",
    )
    names: dict[PersonHandle, PersonHandle] = Field(
        default_factory=dict,
        max_length=_MAX_NAMES,
        description="Maps a name in the rows to the handle that it means. A name that is mapped "
        "to itself is someone new.",
    )
    check_names: bool = Field(
        False,
        description="Look for new names that may be other spellings of a member's. A preview "
        "lists them in `lookalikes`, and recording is refused until `names` settles each.",
    )

    _malformed: list[BadRow] = PrivateAttr(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _row_by_row(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Validates rows one by one, so that a malformed row is reported and can be skipped."""
        cells = given.get("choices") if isinstance(given, dict) else None
        if not isinstance(cells, list | tuple) or len(cells) > MAX_RECORDS:
            return validate(given)
        rows, malformed = validate_rows(cells)
        if malformed and not (rows and given.get("skip_bad") is True):
            raise refuse(malformed, good=len(rows))
        new = validate({**given, "choices": rows})
        new._malformed = malformed
        return new

    @property
    def malformed(self) -> list[BadRow]:
        return self._malformed


class Lookalike(Output):
    name: str
    may_be: list[str] = Field(description="Handles that are spelt much like it, the closest first.")


class Recorded(Output):
    choices: int = Field(description="In the input, a person and scenario counted once.")
    people: int
    scenarios: int
    added: int
    updated: int
    unchanged: int = Field(description="Already stored, deleted, or older than the stored choice.")
    pending: int = Field(
        0,
        description="Waiting for their people to accept them, whatever those people have already "
        "stored or answered.",
    )
    skipped: list[BadRow]
    notes: list[str]
    new_people: list[str] = Field(default_factory=list, description="Who is new to the team.")
    lookalikes: list[Lookalike] = Field(
        default_factory=list, description="In a preview with `check_names`."
    )
    marks: list[Mark] = Field(
        default_factory=list,
        description=f"Up to {MAX_MARKS:,} valid rows that are left out, or that may hold a slip.",
    )

    def include(self, skipped: list[BadRow], notes: list[str]) -> None:
        """Adds the skipped rows and notes from the reader that parsed the input file."""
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
    Rule(PEOPLE, About.TEAM, creates_team=True, allows_private_team=True),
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
    "A person's choices, newest first. An agent key gets no withdrawn sentence.",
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
