"""Operations on drafts: decisions from conversations, which count once their person confirms."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sync_hermes.api.access_rules import ANY_KEY, PEOPLE, About, Rule
from sync_hermes.api.choices import Choice
from sync_hermes.api.fields import (
    AboutPerson,
    Input,
    Line,
    Moment,
    Name,
    Output,
    Page,
    PathName,
    Remark,
    TeamHandle,
)
from sync_hermes.api.operation import Operation, Route
from sync_hermes.core.text import fold

KEPT_DAYS = 30
MOST_PENDING = 50  # From agents.
MOST_LEARNED = 2_000  # Pending drafts from chat histories.
MOST_AT_ONCE = 200
MOST_OPTIONS = 20


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [part for part in value.split("|") if part.strip()]
    return value


Options = Annotated[tuple[Line, ...], Field(max_length=MOST_OPTIONS), BeforeValidator(_split)]


class NewDraft(Input):
    question: Line = Field(description="What was to be decided.")
    options: Options | None = Field(None, description="Those that the user considered.")
    choice: Line = Field(description="What the user chose. One of the options, if any are given.")
    rationale: Remark = Field(min_length=1, description="The user's own words for why, verbatim.")

    @model_validator(mode="after")
    def _chooses_an_option(self) -> Self:
        if self.options and fold(self.choice) not in map(fold, self.options):
            raise ValueError("the choice must be one of the options")
        return self


class Filed(Output):
    id: str
    state: Literal["pending", "confirmed", "discarded"] = Field(
        description="Pending, unless the person has already dealt with this draft."
    )
    merged: bool = Field(description="It repeats an earlier draft, whose id this is.")
    summary: str


class Draft(Output):
    id: str
    question: str
    options: list[str]
    choice: str
    rationale: str
    revision: int = Field(description="Rises when a later draft is merged into it.")
    filed_at: datetime
    expires_at: datetime
    source: str | None = Field(None, description="Set if it is from a chat history.")
    decided_at: datetime | None = Field(None, description="When it was said in that chat.")


class LearnedDraft(NewDraft):
    source: Name = Field(description="A digest of the passage. Each is filed from only once.")
    decided_at: Moment | None = None
    usefulness: float = Field(ge=0, le=1, description="The highest is shown first.")


class LearnedDrafts(AboutPerson):
    drafts: tuple[LearnedDraft, ...] = Field((), max_length=MOST_AT_ONCE)
    taken_back: tuple[Name, ...] = Field(
        (), max_length=MOST_LEARNED, description="Ids of such drafts that a later message reverses."
    )
    read_again: tuple[Name, ...] = Field(
        (), max_length=MOST_AT_ONCE, description="Sources whose pending drafts these replace."
    )


class FiledDrafts(Output):
    person: str
    filed: list[Draft]
    known: int = Field(description="Left out, since they were filed or recorded before.")
    no_room: int = Field(description=f"Left out, since {MOST_LEARNED:,} such drafts wait.")
    owner: str = Field(description="Stands for this person in this store, until they are erased.")


class DraftQuery(AboutPerson, Page):
    pass


class Drafts(Output):
    drafts: list[Draft]
    total: int


class DraftId(Input):
    id: PathName


class Confirmation(DraftId):
    """A field that is left out keeps the draft's value."""

    question: Line | None = None
    options: Options | None = None
    choice: Line | None = None
    rationale: Remark | None = None
    team: TeamHandle | None = Field(
        None, description="One of the person's teams. If left out, the choice is private."
    )
    revision: int | None = Field(
        None, description="The revision that was read. Refused if the draft has changed since."
    )


class Confirmed(Output):
    id: str = Field(description="The draft's id.")
    recorded: Choice


FILE_DRAFT = Operation(
    "file_draft",
    "Rarely: file a real decision that the user has just made, with their own words for why. It "
    "counts for nothing until they confirm it themselves.",
    NewDraft,
    Filed,
    Rule(ANY_KEY, About.PERSON),
    Route("POST", "/drafts"),
    tool=True,
    writes=True,
)
FILE_LEARNED_DRAFTS = Operation(
    "file_learned_drafts",
    "File the decisions that were found in a person's chat history.",
    LearnedDrafts,
    FiledDrafts,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/drafts/learned", max_body=8 << 20),
    writes=True,
)
LIST_DRAFTS = Operation(
    "list_drafts",
    "The drafts that wait for a person: their agent's, newest first, and then those from chat "
    "histories, the most useful first.",
    DraftQuery,
    Drafts,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/drafts"),
)
CONFIRM_DRAFT = Operation(
    "confirm_draft",
    "Record one's own draft as a choice, with any edits.",
    Confirmation,
    Confirmed,
    Rule(PEOPLE, About.CALLER),
    Route("POST", "/drafts/{id}/confirm"),
    writes=True,
)
DISCARD_DRAFT = Operation(
    "discard_draft",
    "Delete one's own draft.",
    DraftId,
    Draft,
    Rule(PEOPLE, About.CALLER),
    Route("DELETE", "/drafts/{id}"),
    writes=True,
)

OPERATIONS = (FILE_DRAFT, FILE_LEARNED_DRAFTS, LIST_DRAFTS, CONFIRM_DRAFT, DISCARD_DRAFT)
