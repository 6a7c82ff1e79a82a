"""What a caller asks, and what can come of it, apart from any protocol."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from sync_hermes.api.inquiries import CallerReach, Json, Said, Step
from sync_hermes.core.redaction import without_keys
from sync_hermes.core.text import shorten
from sync_hermes.orchestrator.service import Caller

_MOST_KEPT = 500


@dataclass(frozen=True)
class Request:
    id: str
    text: str = ""
    skill: str | None = None  # With `args`, from a program that knows what it wants.
    args: Json = field(default_factory=dict)
    attached: Json = field(default_factory=dict)  # A transcript, as a capture's arguments.

    def as_said(self) -> Said:
        """Only its first line is kept, since the rest may be a transcript."""
        first, *rest = (self.text or self.skill or "A file.").split("\n", 1)
        kept = shorten(without_keys(first[: 2 * _MOST_KEPT]), _MOST_KEPT)
        return Said(id=self.id, text=kept + " […]" * bool(rest))


@dataclass(frozen=True)
class Answer:
    """Given at once, with no task."""

    parts: list[Json]


Work = Callable[[], Awaitable[Step]]  # It goes on after the request, under its task's lease.
Result = Answer | Step | Work


class Responder(Protocol):
    async def respond(
        self, caller: Caller, request: Request, reach: CallerReach | None, pending: Json | None
    ) -> Result:
        """`pending` is what it left with the question that this request replies to."""

    async def is_reply(self, request: Request, reach: CallerReach, pending: Json) -> bool:
        """Or else it is about something new, and the question goes on waiting."""
