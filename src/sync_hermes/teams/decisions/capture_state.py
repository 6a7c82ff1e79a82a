"""The state that a capture saves after each step, so that it resumes after a restart."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.teams.decisions.extraction.by_llm import Chunk
from sync_hermes.teams.decisions.extraction.verifier import Finding
from sync_hermes.teams.decisions.models import Utterance

Route = Literal["llm", "agent", "offline"]


class CaptureState(BaseModel):
    """Successive steps fill in these fields, from the top down."""

    route: Route
    again: bool = False
    title: str | None = None
    held_on: date | None = None
    # For searching Fathom's list, for one link or for all meetings since a date.
    link: str | None = None
    since: date | None = None
    cursor: str | None = None
    pages: int = 0
    recording_id: int | None = None
    utterances: list[Utterance] | None = None
    chunks: list[Chunk] | None = None  # The chunks that the LLM has yet to read.
    findings: list[Finding] = []

    def without_keys(self) -> Self:
        """Redacts API keys, which must not reach the decision log or an LLM."""
        said = self.utterances and [
            one._replace(text=without_keys(one.text)) for one in self.utterances
        ]
        found = [Finding(**without_keys(one.model_dump(mode="json"))) for one in self.findings]
        return self.model_copy(update={"utterances": said, "findings": found})
