"""The models of a task, as callers describe it and as they get it back."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from sync_hermes.api.fields import Input, Line, Output, PathName, PersonHandle, Remark
from sync_hermes.api.ledger.origins import MemoryBoundary, Origin


class State(StrEnum):
    OPEN = "open"
    BLOCKED = "blocked"
    CLAIMED = "claimed"
    RUNNING = "running"
    NEEDS_INPUT = "needs_input"
    NEEDS_REVIEW = "needs_review"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_finished(self) -> bool:
        return self in (State.COMPLETED, State.FAILED, State.CANCELLED)


class Cause(StrEnum):
    """Why a task is in its state, if by an unusual path."""

    LEASE_LAPSED = "lease_lapsed"
    ERROR = "error"
    PERMANENT_ERROR = "permanent_error"
    CHANGES_REQUESTED = "changes_requested"
    TOO_SLOW = "too_slow"
    OVER_LIMIT = "over_limit"
    REJECTED = "rejected"
    BLOCKER_FAILED = "blocker_failed"
    AWAITING_PUBLICATION = "awaiting_publication"
    HELD_ELSEWHERE = "held_elsewhere"


class EvidenceKind(StrEnum):
    TEST = "test"
    REVIEW = "review"
    ARTIFACT = "artifact"
    PUBLICATION = "publication"
    LOG = "log"
    EVAL = "eval"


class Verdict(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    REJECTED = "rejected"


BLOCKS = "blocks"

Capability = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[\w.:+/-]{1,60}$")]
Capabilities = Annotated[frozenset[Capability], Field(max_length=20)]
Priority = Annotated[int, Field(ge=0, le=4, description="0 is the most urgent.")]
Checksum = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]


class AboutTask(Input):
    id: PathName = Field(description="The task's id, such as t42.")


class Terms(Input):
    """What is asked, and what it takes to finish."""

    title: Line
    description: Remark = Field("", description="What to do and how to tell that it is done.")
    priority: Priority = 2
    capabilities: Capabilities = Field(frozenset(), description="A worker needs all of them.")
    assignee: PersonHandle | None = Field(None, description="Only this member may claim it.")
    max_attempts: int = Field(5, ge=1, le=20)
    requires_review: bool = True
    requires_publication: bool = False


class Record(Input):
    uri: Line = Field(description="Where a reviewer finds it. We never fetch it.")
    summary: Line
    sha256: Checksum | None = None


class NewEvidence(Record):
    kind: EvidenceKind


class TaskEvidence(Output):
    kind: EvidenceKind
    uri: str
    summary: str
    sha256: str | None
    attempt: int
    by: str | None
    at: datetime


class HistoryEntry(Output):
    at: datetime
    action: str
    state: State = Field(description="After the action.")
    by: str | None = Field(description="Null for the operator or the service.")
    attempt: int
    note: str


class Link(Output):
    task: str
    kind: str = Field(description="`blocks`, or an imported kind that blocks nothing.")
    state: State


class TaskSummary(Output):
    id: str
    team: str | None = Field(description="Null for the service's own jobs.")
    title: str
    state: State
    cause: Cause | None
    stuck: bool = Field(
        description="Failed, unclaimed for a day, blocked by a failure, or awaiting publication."
    )
    priority: int
    requester: str | None
    assignee: str | None
    worker: str | None = Field(description="Of the latest attempt.")
    workflow: str | None
    step: str | None
    imported_as: str | None
    created_at: datetime
    changed_at: datetime = Field(description="When its state last changed.")


class Task(TaskSummary):
    detail: str = Field(description="The note of its last state change.")
    description: str
    capabilities: list[str]
    requires_review: bool
    requires_publication: bool
    attempt: int
    max_attempts: int
    lease_expires_at: datetime | None
    not_before: datetime | None = Field(description="The end of a back-off.")
    depends_on: list[str]
    links: list[Link]
    origin: Origin | None
    memory_boundary: MemoryBoundary
    summary: str | None = Field(description="A short summary that an instance wrote.")
    memory_writeback: str | None = Field(description="Once finished: text for Hermes's memory.")
    evidence: list[TaskEvidence]
    history: list[HistoryEntry]
