"""Operations on the decision log, and on how its decisions turned out."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, Gate, Role, Rule
from sync_hermes.api.fields import (
    AboutTeam,
    Day,
    Input,
    Line,
    Name,
    Output,
    Page,
    Remark,
    RowNumber,
)
from sync_hermes.api.operation import A2aSkill, Operation, Route

MOST_NAMES = 200

Names = Annotated[tuple[Name, ...], Field(max_length=MOST_NAMES)]
Alternatives = Annotated[tuple[Line, ...], Field(max_length=20)]


class Standing(StrEnum):
    CANDIDATE = "candidate"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"


class Outcome(StrEnum):
    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"
    TOO_EARLY = "too_early"


class Part(StrEnum):
    OWNER = "owner"
    PROPOSED = "proposed"
    SUPPORTED = "supported"
    OBJECTED = "objected"


class Details(Input):
    rationale: Remark | None = None
    alternatives: Alternatives | None = None
    owner: Name | None = Field(None, description="Who is to carry it out.")
    due_on: Day | None = None
    category: Name | None = None
    proposed_by: Names | None = None
    supported_by: Names | None = None
    objected_by: Names | None = None

    def parts(self) -> dict[Part, tuple[str, ...]]:
        """Returns the names for each part that the caller gave."""
        named = {
            Part.OWNER: (self.owner,) if self.owner else None,
            Part.PROPOSED: self.proposed_by,
            Part.SUPPORTED: self.supported_by,
            Part.OBJECTED: self.objected_by,
        }
        return {part: names for part, names in named.items() if names is not None}


class DecisionId(AboutTeam):
    id: RowNumber


class NewDecision(AboutTeam, Details):
    text: Line = Field(description="What was decided.")
    decided_on: Day | None = Field(None, description="By default today.")
    supersedes: RowNumber | None = Field(None, description="The decision that it replaces.")


class Amendment(DecisionId, Details):
    text: Line | None = None
    decided_on: Day | None = None
    clear: frozenset[Literal["owner", "due_on", "category"]] = frozenset()
    standing: Literal["confirmed", "rejected"] | None = Field(
        None, description="Confirms or rejects a candidate."
    )
    superseded_by: RowNumber | None = Field(None, description="A decision that is logged already.")


class NewOutcome(DecisionId):
    outcome: Outcome
    note: Remark = ""


class Participant(Output):
    name: str = Field(description="As the transcript or the admin gave it.")
    person: str | None = Field(description="The member, if matched beyond doubt.")
    part: Part


class Tag(Output):
    outcome: Outcome
    note: str
    by: str | None
    at: datetime


class Revision(Output):
    at: datetime
    by: str | None = Field(description="None for the operator.")
    before: dict[str, object] = Field(description="The earlier values of the fields that changed.")


class Decision(Output):
    id: int
    text: str
    standing: Standing
    rationale: str
    alternatives: list[str]
    owner: str | None
    due_on: date | None
    category: str | None
    decided_on: date
    source: str = Field(description="The meeting's title, or `entered`.")
    meeting: int | None
    route: str | None = Field(description="How it was found: `llm`, `agent` or `offline`.")
    quote: str | None = Field(description="Verbatim, from the meeting.")
    lines: list[int]
    confidence: float | None
    doubt: str | None = Field(description="Why it became a candidate.")
    superseded_by: int | None
    participants: list[Participant]
    outcome: Tag | None = Field(description="The latest.")


class DecisionInFull(Decision):
    outcomes: list[Tag] = Field(description="All, oldest first.")
    revisions: list[Revision]


class Filters(AboutTeam):
    search: Remark = Field("", description="By meaning and by words. The best match comes first.")
    since: Day | None = None
    until: Day | None = None
    category: Name | None = None
    participant: Name | None = Field(None, description="A member's handle, or a speaker's name.")
    outcome: Outcome | Literal["none"] | None = None
    standing: Standing | Literal["all"] | None = Field(
        None, description="By default those confirmed, and those superseded since."
    )
    meeting: RowNumber | None = None
    id: RowNumber | None = Field(None, description="Only this decision.")
    due: bool = Field(False, description="Only those that are due for an outcome.")


class HistoryQuery(Filters, Page):
    limit: int = Field(20, ge=1, le=1_000, description="How many to return.")


class DecisionHistory(Output):
    summary: str
    decisions: list[Decision] = Field(description="Newest first, unless searched.")
    total: int
    candidates: int = Field(description="Those that wait for an admin, in the whole log.")


class ExportQuery(Filters):
    format: Literal["markdown", "csv"] = "markdown"


class DecisionExport(Output):
    format: str
    content: str
    decisions: int


_MEMBERS = Rule(ANYONE, About.TEAM, gate=Gate.AGENTS)
_ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)
ADMINS_AND_THEIR_AGENTS = Rule(ANYONE, About.TEAM, Role.ADMIN, gate=Gate.AGENTS)

QUERY_HISTORY = Operation(
    "query_decision_history",
    "What a team decided and how it turned out. Searches by meaning and by words.",
    HistoryQuery,
    DecisionHistory,
    _MEMBERS,
    Route("GET", "/team/{team}/decisions"),
    tool=True,
    skill=A2aSkill(
        "query_decision_history", "What was decided", "What did we decide about pricing?"
    ),
)
GET_DECISION = Operation(
    "get_decision",
    "One decision, with every revision and outcome.",
    DecisionId,
    DecisionInFull,
    _MEMBERS,
    Route("GET", "/team/{team}/decisions/{id}"),
)
EXPORT_DECISIONS = Operation(
    "export_decisions",
    "A team's decisions as Markdown, or as CSV that is safe in a spreadsheet.",
    ExportQuery,
    DecisionExport,
    _MEMBERS,
    Route("GET", "/team/{team}/decision-export"),
)
ENTER_DECISION = Operation(
    "enter_decision",
    "Log a decision directly, with no transcript.",
    NewDecision,
    DecisionInFull,
    _ADMINS,
    Route("POST", "/team/{team}/decisions"),
    writes=True,
)
AMEND_DECISION = Operation(
    "amend_decision",
    "Edit, confirm, reject or supersede a decision. What it said before is kept.",
    Amendment,
    DecisionInFull,
    _ADMINS,
    Route("POST", "/team/{team}/decisions/{id}"),
    writes=True,
)
TAG_OUTCOME = Operation(
    "tag_outcome",
    "Record how a team's decision turned out, as the user said it did. Earlier tags are kept.",
    NewOutcome,
    DecisionInFull,
    ADMINS_AND_THEIR_AGENTS,
    Route("POST", "/team/{team}/decisions/{id}/outcome"),
    tool=True,
    writes=True,
    skill=A2aSkill("tag_outcome", "Record an outcome", "Tag decision 12 as good."),
)

OPERATIONS = (
    QUERY_HISTORY,
    GET_DECISION,
    EXPORT_DECISIONS,
    ENTER_DECISION,
    AMEND_DECISION,
    TAG_OUTCOME,
)
