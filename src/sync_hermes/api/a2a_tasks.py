"""The operations by which the orchestrator stores its A2A tasks. Here one is called an inquiry."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import ANY_KEY, About, Gate, Rule
from sync_hermes.api.captures import CAPTURE_DECISION, Capture
from sync_hermes.api.fields import Input, Moment, Name, Output, Remark, RowNumber, TeamHandle
from sync_hermes.api.operation import Operation
from sync_hermes.standalone.shared.secrets.redaction import without_keys

LEASE_SECONDS = 30

Json = dict[str, Any]


class InquiryState(StrEnum):
    SUBMITTED = "submitted"
    WORKING = "working"
    INPUT_REQUIRED = "input_required"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELED = "canceled"
    REJECTED = "rejected"

    @property
    def is_under_way(self) -> bool:
        return self in (self.SUBMITTED, self.WORKING)

    @property
    def has_ended(self) -> bool:
        return not self.is_under_way and self is not self.INPUT_REQUIRED

    @property
    def in_a2a(self) -> str:
        return f"TASK_STATE_{self.name}"


def answer_parts(text: str, skill: str | None, result: Json) -> list[Json]:
    """Returns an answer's A2A parts: one with text for people, and one with data for programs."""
    return [
        {"text": without_keys(text)},
        {"data": {"skill": skill, "result": without_keys(result)}},
    ]


class Said(Input):
    id: Name = Field(description="The message's id.")
    role: Literal["user", "agent"] = "user"
    text: Remark


class Step(Input):
    """An inquiry's next state, with its answer or its question."""

    state: Literal["working", "input_required", "completed", "failed", "rejected", "canceled"]
    note: Remark = Field("", description="The question to the caller, or why it stopped.")
    parts: list[Json] = Field([], max_length=20, description="The answer, as A2A parts.")
    pending: Json | None = Field(None, description="State kept for handling the caller's reply.")
    team: TeamHandle | None = None
    capture: RowNumber | None = Field(None, description="The team's capture that it waits for.")

    @model_validator(mode="after")
    def _capture_in_a_team(self) -> Self:
        if self.capture and not self.team:
            raise ValueError("a capture needs its team")
        return self

    @classmethod
    def of_capture(cls, capture: Capture, team: str | None = None) -> Self:
        if capture.state == "failed":
            return cls(state="failed", note=without_keys(capture.summary), team=team)
        if capture.state != "completed":
            return cls(state="working", team=team, capture=capture.id)
        result = capture.model_dump(mode="json")
        parts = answer_parts(capture.summary, CAPTURE_DECISION.name, result)
        return cls(state="completed", parts=parts, team=team)


class NewInquiry(Input):
    context_id: Name
    said: Said
    step: Step


class InquiryId(Input):
    id: Name


class InquiryReply(InquiryId):
    said: Said


class InquiryProgress(InquiryId):
    lease: Name
    step: Step


class Inquiry(Output):
    id: str
    context_id: str
    task: str = Field(description="Its ledger task.")
    state: InquiryState
    note: str
    parts: list[Json]
    history: list[Said]
    changed_at: datetime

    def as_a2a(self, history_length: int | None = None) -> Json:
        status: Json = {
            "state": self.state.in_a2a,
            "timestamp": self.changed_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        if self.note:
            said = f"{self.id}-{self.state}-{len(self.history)}"
            status["message"] = self._message(said, "agent", self.note)
        task: Json = {"id": self.id, "contextId": self.context_id, "status": status}
        if self.parts:
            task["artifacts"] = [{"artifactId": "answer", "parts": self.parts}]
        history = (
            self.history if history_length is None else self.history[::-1][:history_length][::-1]
        )
        if history:
            task["history"] = [self._message(one.id, one.role, one.text) for one in history]
        return task | {"metadata": {"ledgerTask": self.task}}

    def _message(self, id_: str, role: str, text: str) -> Json:
        where = {"taskId": self.id, "contextId": self.context_id}
        return {
            "messageId": id_,
            **where,
            "role": f"ROLE_{role.upper()}",
            "parts": [{"text": text}],
        }


class HeldInquiry(Inquiry):
    lease: str | None = Field(
        description=f"Set while there is work to do. Lasts {LEASE_SECONDS} s a step."
    )
    pending: Json | None = None


class InquiryQuery(Input):
    context_id: Name | None = None
    state: InquiryState | None = None
    changed_since: Moment | None = None
    limit: int = Field(50, ge=1, le=100)
    after: Name | None = Field(None, description="The previous page's `next`.")


class Inquiries(Output):
    inquiries: list[Inquiry] = Field(description="The last changed first.")
    total: int
    next: str | None


class ReachQuery(Input):
    context_id: Name | None = None


class CallerReach(Output):
    person: str
    teams: list[str] = Field(description="Including those with a read grant.")
    runs_a_team: bool
    waiting: str | None = Field(description="The inquiry in that context that waits for a reply.")
    pending: Json | None = Field(description="That inquiry's saved state.")


ORCHESTRATOR_ONLY = Rule(ANY_KEY, About.CALLER, gate=Gate.EVERYONE)

GET_REACH = Operation(
    "get_reach",
    "Who the caller is, and which teams they may be asking about.",
    ReachQuery,
    CallerReach,
    ORCHESTRATOR_ONLY,
    tool=True,
)
OPEN_INQUIRY = Operation(
    "open_inquiry",
    "Put a request that is not answered at once on the ledger, as the caller's own task.",
    NewInquiry,
    HeldInquiry,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
    follow_up=True,
)
RESUME_INQUIRY = Operation(
    "resume_inquiry",
    "Resume an inquiry with the caller's reply. Of two replies at once, one gets the lease.",
    InquiryReply,
    HeldInquiry,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
)
ADVANCE_INQUIRY = Operation(
    "advance_inquiry",
    "Record an inquiry's next state. `working` extends the lease.",
    InquiryProgress,
    HeldInquiry,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
    follow_up=True,
)
GET_INQUIRY = Operation(
    "get_inquiry",
    "One of the caller's inquiries.",
    InquiryId,
    Inquiry,
    ORCHESTRATOR_ONLY,
    tool=True,
)
LIST_INQUIRIES = Operation(
    "list_inquiries",
    "The caller's inquiries.",
    InquiryQuery,
    Inquiries,
    ORCHESTRATOR_ONLY,
    tool=True,
)
CANCEL_INQUIRY = Operation(
    "cancel_inquiry",
    "Stop an inquiry, and its capture unless someone else asked for that too.",
    InquiryId,
    Inquiry,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
)

OPERATIONS = (
    GET_REACH,
    OPEN_INQUIRY,
    RESUME_INQUIRY,
    ADVANCE_INQUIRY,
    GET_INQUIRY,
    LIST_INQUIRIES,
    CANCEL_INQUIRY,
)
