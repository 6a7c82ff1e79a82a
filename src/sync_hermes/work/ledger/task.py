"""A task in memory. `move` changes its state, and `note` adds an event without doing so."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sync_hermes.api.ledger.models import Cause, Link, NewEvidence, State
from sync_hermes.core.errors import Conflict
from sync_hermes.core.named import Named
from sync_hermes.work.ledger.states import OPEN, RUNNING, TRANSITIONS

MAX_EVENTS = 2_000

_NOTES = ("evidence", "assigned", "prioritized", "summarized", "linked", "unlinked")


class Act(NamedTuple):
    """Who makes a change, and when."""

    by: Named | None  # None for the operator, and for automatic changes.
    at: datetime


class Event(NamedTuple):
    at: datetime
    action: str
    state: State
    by: Named | None
    attempt: int
    note: str
    kind: str | None = None
    uri: str | None = None
    sha256: str | None = None


@dataclass(slots=True, kw_only=True)
class Task:
    id: int = 0
    tenant_id: int
    team: Named | None
    requester: Named | None = None
    assignee: Named | None = None
    worker: Named | None = None
    title: str
    description: str = ""
    priority: int = 2
    capabilities: str = ""
    max_attempts: int = 5
    requires_review: bool = True
    requires_publication: bool = False
    state: State = OPEN
    cause: Cause | None = None
    attempt: int = 0  # Counts claims.
    failures: int = 0  # Attempts that lapsed or failed since a person last opened it.
    lease: str | None = None
    lease_seconds: int | None = None
    lease_expires_at: datetime | None = None
    not_before: datetime | None = None
    linked: bool = False  # Whether it has any link. Most do not, which saves a query.
    dismissed: bool = False  # Whether it is hidden from its requester's waiting list.
    summary: str | None = None
    origin: str | None = None
    idempotency_key: str | None = None
    request_digest: str | None = None
    imported_as: str | None = None
    workflow_id: int | None = None
    step: str | None = None
    job: str | None = None
    subject_id: int | None = None
    created_at: datetime
    changed_at: datetime

    events: list[Event] = field(default_factory=list)
    stored_events: int = 0
    links: list[Link] = field(default_factory=list)
    stored: dict[str, object] = field(default_factory=dict)  # Its row, as last read or written.

    @property
    def name(self) -> str:
        return task_name(self.id)

    @property
    def detail(self) -> str:
        """The note of the event that gave the task its current state."""
        return next((e.note for e in reversed(self.events) if e.action not in _NOTES), "")

    def move(
        self, state: State, action: str, act: Act, note: str = "", cause: Cause | None = None
    ) -> None:
        if state not in TRANSITIONS[self.state]:
            raise Conflict(f"{self.name} is {self.state}, and cannot become {state} from there.")
        self.put(state, action, act, note, cause)

    def put(self, state: State, action: str, act: Act, note: str, cause: Cause | None) -> None:
        """Sets the state without checking `TRANSITIONS`: for a new or mirrored task."""
        self.state, self.cause, self.changed_at = state, cause, act.at
        self.dismissed, self.not_before = False, None
        if state is not RUNNING:
            self.lease = self.lease_expires_at = None
        self.events.append(Event(act.at, action, state, act.by, self.attempt, note))

    def note(self, action: str, act: Act, note: str, evidence: NewEvidence | None = None) -> None:
        self.check_room()
        filed = (evidence.kind.value, evidence.uri, evidence.sha256) if evidence else ()
        self.events.append(Event(act.at, action, self.state, act.by, self.attempt, note, *filed))

    def check_room(self) -> None:
        if len(self.events) >= MAX_EVENTS:
            raise Conflict(f"{self.name} has {MAX_EVENTS:,} events. Go on in a new task.")

    def evidence_of_this_attempt(self) -> list[Event]:
        return [event for event in self.events if event.kind and event.attempt == self.attempt]


def task_name(task_id: int) -> str:
    return f"t{task_id}"


def workflow_name(workflow_id: int) -> str:
    return f"w{workflow_id}"


def number_in(name: str, letter: str = "t") -> int:
    """Returns the id in a name such as `t42`, or 0, which matches no row, if it is malformed."""
    found = re.fullmatch(rf"{letter}?([0-9]{{1,18}})", name, re.IGNORECASE)
    return int(found[1]) if found else 0
