"""Operations that capture decisions from meetings, and manage speakers and transcripts."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import OPERATOR, PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.decisions import ADMINS_AND_THEIR_AGENTS, Details
from sync_hermes.api.fields import (
    AboutTeam,
    Day,
    Input,
    Line,
    Name,
    Output,
    Page,
    PersonHandle,
    RowNumber,
)
from sync_hermes.api.operation import A2aSkill, Operation, Route

_MAX_BODY = 32 << 20


class FoundDecision(Details):
    text: Line = Field(description="What was decided, as one sentence.")
    quote: Line = Field(description="The words that show it, exactly as in the transcript.")
    confidence: float = Field(1, ge=0, le=1)


class NewCapture(AboutTeam):
    transcript: str | None = Field(None, description="Its text, in any layout.")
    file: str | None = Field(None, description="Or its file, in Base64.")
    url: Line | None = Field(None, description="Or a Fathom link.")
    name: Name = Field("transcript", description="The file's name.")
    encoding: Name | None = Field(None, description="The file's, if it cannot be detected.")
    title: Name | None = None
    held_on: Day | None = Field(None, description="By default as the file says, or else today.")
    decisions: Annotated[list[FoundDecision], Field(max_length=200)] | None = Field(
        None, description="Decisions that you found in it. Each is checked against it."
    )
    route: Literal["llm", "offline"] | None = Field(
        None, description="Otherwise, what finds them: by default the LLM, if one is configured."
    )
    again: bool = Field(False, description="Look for more in a meeting that is already captured.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(one is not None for one in (self.transcript, self.file, self.url)) != 1:
            raise ValueError("give one of transcript, file and url")
        if self.decisions is not None and self.route:
            raise ValueError("give decisions or a route, not both")
        return self


class CaptureId(AboutTeam):
    id: RowNumber


class CaptureNumber(Input):
    id: RowNumber


class Capture(Output):
    id: int
    task: str = Field(description="Its ledger task.")
    state: Literal["queued", "running", "completed", "failed"]
    summary: str
    title: str | None
    route: str
    done: int = Field(description="Parts done, out of `total`.")
    total: int
    error: str | None = Field(description="Why its last step failed.")
    outage: bool = Field(False, description="It failed as the LLM is down or busy.")
    meeting: int | None = None
    duplicate: bool = Field(False, description="The meeting was captured before.")
    confirmed: int = 0
    candidates: int = 0
    dropped: dict[str, int] = Field({}, description="Findings that were not logged, by cause.")
    unmatched_speakers: list[str] = Field([], description="As of the capture.")
    captures: list[int] = Field([], description="Those that a backfill started.")
    notes: list[str] = Field([], description="On how the transcript was read.")
    created_at: datetime

    @property
    def has_ended(self) -> bool:
        return self.state in ("completed", "failed")


class TeamPage(AboutTeam, Page):
    pass


class Captures(Output):
    captures: list[Capture]
    total: int


class Turn(Output):
    speaker: str | None
    text: str
    line: int


class MeetingTranscript(Output):
    title: str | None
    held_on: date | None
    turns: list[Turn]


class Speaker(Output):
    name: str
    person: str | None
    suggestions: list[str] = Field([], description="Members whom it might be.")


class Speakers(Output):
    speakers: list[Speaker] = Field(description="Unmatched speakers first.")
    total: int


class NewAlias(AboutTeam):
    name: Name = Field(description="A speaker's name, or an email address.")
    person: PersonHandle | None = Field(None, description="Null if the speaker is not a member.")


class NewRetention(AboutTeam):
    days: int | None = Field(None, ge=0, le=36_500, description="If left out, nothing changes.")


class Retention(Output):
    team: str
    days: int = Field(description="How long a transcript is kept after its capture.")
    deleted: int


_ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)
_JOBS = Rule(OPERATOR | {CallerKind.SERVICE}, About.CALLER)

CAPTURE_DECISION = Operation(
    "capture_decision",
    "Log a team's decisions from a meeting's transcript or Fathom link. You may submit the "
    "decisions that you found, each with its quote.",
    NewCapture,
    Capture,
    ADMINS_AND_THEIR_AGENTS,
    Route("POST", "/team/{team}/captures", max_body=_MAX_BODY),
    tool=True,
    unpacks=True,
    writes=True,
    skill=A2aSkill(
        "capture_decision",
        "Capture a meeting's decisions",
        "Capture the decisions in this transcript: ...",
    ),
)
GET_CAPTURE = Operation(
    "get_capture",
    "How far a capture has come, and what it found.",
    CaptureId,
    Capture,
    ADMINS_AND_THEIR_AGENTS,
    Route("GET", "/team/{team}/captures/{id}"),
    tool=True,
)
LIST_CAPTURES = Operation(
    "list_captures",
    "A team's captures, newest first.",
    TeamPage,
    Captures,
    _ADMINS,
    Route("GET", "/team/{team}/captures"),
)
ADVANCE_CAPTURE = Operation(
    "advance_capture",
    "Do the next step of a capture, as the service's job does.",
    CaptureNumber,
    Capture,
    _JOBS,
    writes=True,
)
GET_TRANSCRIPT = Operation(
    "get_transcript",
    "A meeting's transcript, as long as it is kept.",
    CaptureId,
    MeetingTranscript,
    _ADMINS,
    Route("GET", "/team/{team}/meetings/{id}/transcript"),
)
SET_RETENTION = Operation(
    "set_transcript_retention",
    "Say how many days a team's transcripts are kept. Older ones are deleted at once.",
    NewRetention,
    Retention,
    Rule(PEOPLE | {CallerKind.SERVICE}, About.TEAM, Role.ADMIN),
    Route("POST", "/team/{team}/transcript-retention"),
    writes=True,
)
LIST_SPEAKERS = Operation(
    "list_speakers",
    "The speakers of a team's meetings, and the members that they are matched to.",
    TeamPage,
    Speakers,
    _ADMINS,
    Route("GET", "/team/{team}/speakers"),
)
MATCH_SPEAKER = Operation(
    "match_speaker",
    "Say once, for past and future meetings, which member a speaker is.",
    NewAlias,
    Speaker,
    _ADMINS,
    Route("POST", "/team/{team}/speakers"),
    writes=True,
)

OPERATIONS = (
    CAPTURE_DECISION,
    GET_CAPTURE,
    LIST_CAPTURES,
    ADVANCE_CAPTURE,
    GET_TRANSCRIPT,
    SET_RETENTION,
    LIST_SPEAKERS,
    MATCH_SPEAKER,
)
