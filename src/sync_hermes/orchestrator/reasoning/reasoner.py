"""One question, one run, with the caller's reach and no more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.orchestrator.home import OrchestratorHome, Setup
from sync_hermes.orchestrator.service import Caller


@dataclass(frozen=True)
class Reasoned:
    text: str
    used: list[tuple[str, dict[str, Any]]]  # Each skill that answered, with its result.


class Reasoner:
    def __init__(self, home: OrchestratorHome, setup: Setup) -> None:
        self.is_ready = False

    async def answer(
        self, caller: Caller, question: str, person: str, teams: Sequence[str]
    ) -> Reasoned:
        raise Unavailable("The orchestrator has no model for open questions.")
