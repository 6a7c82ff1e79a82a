"""An A2A task in memory, and how its steps change its ledger task. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pydantic import BaseModel

from sync_hermes.api import a2a_tasks as api
from sync_hermes.api.a2a_tasks import InquiryState
from sync_hermes.api.ledger.models import Cause, EvidenceKind, NewEvidence, State
from sync_hermes.work.ledger import actions, attempts
from sync_hermes.work.ledger.task import Act, Task

KEPT = timedelta(days=7)
TIME_TO_REPLY = timedelta(hours=1)
MAX_MESSAGES = 40

_LAPSED = "The orchestrator stopped before it had an answer. Ask again."
_STATES = {
    State.CLAIMED: InquiryState.WORKING,
    State.RUNNING: InquiryState.WORKING,
    State.NEEDS_INPUT: InquiryState.INPUT_REQUIRED,
    State.COMPLETED: InquiryState.COMPLETED,
    State.FAILED: InquiryState.FAILED,
    State.CANCELLED: InquiryState.CANCELED,
}


def ledger_states(state: InquiryState) -> list[State]:
    """Returns the ledger states that correspond to an A2A state."""
    if state is InquiryState.REJECTED:
        return [State.FAILED]
    return [one for one in State if _STATES.get(one, InquiryState.SUBMITTED) is state]


class Content(BaseModel):
    """All the text of an A2A task. It is stored encrypted, and never copied to the ledger."""

    history: list[api.Said] = []
    note: str = ""
    noted_in: InquiryState = InquiryState.WORKING
    parts: list[api.Json] = []
    pending: api.Json | None = None


@dataclass
class Record:
    """An A2A task: its ledger task, which holds the state, and its content."""

    id: str
    context_id: str
    task: Task
    expires_at: datetime
    capture_id: int | None = None
    content: Content = field(default_factory=Content)

    @property
    def state(self) -> InquiryState:
        if self.task.cause is Cause.REJECTED:
            return InquiryState.REJECTED
        return _STATES.get(self.task.state, InquiryState.SUBMITTED)

    def shown(self) -> api.Inquiry:
        return api.Inquiry(
            id=self.id,
            context_id=self.context_id,
            task=self.task.name,
            state=self.state,
            note=self._note(),
            parts=self.content.parts,
            history=self.content.history,
            changed_at=self.task.changed_at,
        )

    def receive(self, said: api.Said, act: Act) -> None:
        """Adds the caller's message, and leases the task to the orchestrator."""
        if self.task.state is State.NEEDS_INPUT:
            self.task.move(State.OPEN, "answered", act)
        self.content.history.append(said)
        attempts.claim(self.task, act, api.LEASE_SECONDS)
        self.advance(api.Step(state="working"), act)

    def advance(self, step: api.Step, act: Act) -> None:
        if step.state == "input_required" and len(self.content.history) >= MAX_MESSAGES - 1:
            step = api.Step(
                state="failed", note=f"It is still unclear after {MAX_MESSAGES} messages."
            )
        task = self.task
        attempts.heartbeat(task, act, api.LEASE_SECONDS)
        if step.state == "input_required":
            attempts.ask(task, act, "")
            number = len(self.content.history)
            asked = api.Said(
                id=f"{self.id}-{step.state}-{number + 1}", role="agent", text=step.note
            )
            self.content.history.append(asked)
        elif step.state == "completed":
            answer = NewEvidence(kind=EvidenceKind.LOG, uri=f"a2a:{self.id}", summary="Answered.")
            attempts.add_evidence(task, act, answer)
            attempts.submit(task, act, "")
        elif step.state == "canceled":
            actions.cancel(task, act, "")
        elif step.state != "working":
            cause = Cause.REJECTED if step.state == "rejected" else Cause.PERMANENT_ERROR
            task.move(State.FAILED, step.state, act, "", cause)
        elif step.capture:
            task.lease = task.lease_expires_at = None  # The capture's job has its own lease.
        self.content.parts = step.parts if step.state == "completed" else []
        self.content.pending = step.pending
        self.capture_id = step.capture if step.state == "working" else None
        self._set_note(step.note, act)

    def cancel(self, note: str, act: Act) -> None:
        actions.cancel(self.task, act, "")
        self.capture_id = self.content.pending = None
        self._set_note(note, act)

    def _set_note(self, note: str, act: Act) -> None:
        self.content.note, self.content.noted_in = note, self.state
        waits = self.state is InquiryState.INPUT_REQUIRED
        self.expires_at = act.at + (TIME_TO_REPLY if waits else KEPT)

    def _note(self) -> str:
        if self.content.noted_in is self.state:
            return self.content.note
        if self.task.cause is Cause.LEASE_LAPSED:
            return _LAPSED
        return f"The operator has moved its task on the ledger, which is now {self.task.state}."
