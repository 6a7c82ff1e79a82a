"""The orchestrator's requests and results, independent of the A2A protocol."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from sync_hermes.api.a2a_tasks import CallerReach, Json, Said, Step
from sync_hermes.core.text import shorten
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.orchestrator.service_client import CallerClient

_MOST_KEPT = 500


@dataclass(frozen=True)
class Request:
    id: str
    text: str = ""
    skill: str | None = None  # With `args`, from a program that knows what it wants.
    args: Json = field(default_factory=dict)
    attached: Json = field(default_factory=dict)  # A transcript, as a capture's arguments.

    def as_said(self) -> Said:
        """Returns the request's first line for storing, as the rest may be a transcript."""
        first, *rest = (self.text or self.skill or "A file.").split("\n", 1)
        kept = shorten(without_keys(first[: 2 * _MOST_KEPT]), _MOST_KEPT)
        return Said(id=self.id, text=kept + " […]" * bool(rest))


@dataclass(frozen=True)
class Answer:
    """An immediate reply, which needs no task."""

    parts: list[Json]


Work = Callable[[], Awaitable[Step]]  # Runs in the background, under its task's lease.
Result = Answer | Step | Work


class Responder(Protocol):
    async def respond(
        self,
        caller: CallerClient,
        request: Request,
        reach: CallerReach | None,
        pending: Json | None,
    ) -> Result:
        """Answers a request. `pending` is the saved state of the question that it replies to."""

    async def is_reply(self, request: Request, reach: CallerReach, pending: Json) -> bool:
        """Whether the request answers the pending question. If not, that question keeps waiting."""
