"""Choices that an admin recorded under a person's name, until that person accepts them."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Name, Output, Page, TeamHandle
from sync_hermes.api.operation import Operation, Route

MOST_AT_ONCE = 1_000


class PendingChoice(Output):
    id: str = Field(description="It changes with anything that is shown here.")
    team: str
    recorded_by: str
    scenario: str
    question: str
    context: str
    options: list[str]
    choice: str
    first_choice: str | None
    rationale: str
    moved_by: list[str]
    decided_at: datetime
    dated: bool = Field(description="If false, `decided_at` is when the choice was recorded.")
    replaces: str | None = Field(
        description="The person's current choice in that scenario, which this would replace."
    )


class Recorder(Output):
    team: str
    recorded_by: str
    choices: int


class PendingQuery(AboutPerson, Page):
    team: TeamHandle | None = None


class PendingChoices(Output):
    choices: list[PendingChoice]
    total: int
    counting: list[Recorder] = Field(
        description="Others who recorded choices that already count as this person's. Up to "
        f"{MOST_AT_ONCE:,}."
    )


class PendingIds(AboutPerson):
    ids: list[Name] = Field(min_length=1, max_length=MOST_AT_ONCE, description="As listed.")


class Settled(Output):
    choices: int
    still_pending: int


_THEIR_OWN = Rule(PEOPLE, About.PERSON)

LIST_PENDING_CHOICES = Operation(
    "list_pending_choices",
    "What others recorded under a person's name, and waits for them to accept it.",
    PendingQuery,
    PendingChoices,
    _THEIR_OWN,
    Route("GET", "/pending-choices"),
)
ACCEPT_CHOICES = Operation(
    "accept_choices",
    "Make pending choices one's own. If any has changed since it was listed, none is accepted.",
    PendingIds,
    Settled,
    _THEIR_OWN,
    Route("POST", "/pending-choices/accept"),
    writes=True,
)
DECLINE_CHOICES = Operation(
    "decline_choices",
    "Delete pending choices. Uploading the same rows again does not bring them back.",
    PendingIds,
    Settled,
    _THEIR_OWN,
    Route("POST", "/pending-choices/decline"),
    writes=True,
)

OPERATIONS = (LIST_PENDING_CHOICES, ACCEPT_CHOICES, DECLINE_CHOICES)
