"""Runs the LLM route or the offline route, which turn utterances into findings."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from sync_hermes.api.captures import FoundDecision
from sync_hermes.core.errors import Invalid
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.text import shorten
from sync_hermes.teams.decisions.extraction.by_llm import ChunkedTranscript
from sync_hermes.teams.decisions.extraction.speech import Speech
from sync_hermes.teams.decisions.extraction.verifier import Finding, Verified, Verifier
from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.offline import spot_decisions

_LONGEST = 5_000


def llm_for(route: str | None, configured: Llm | None) -> Llm | None:
    """Returns the LLM to use, or None for offline. With no route named, an LLM is preferred."""
    if route == "llm" and configured is None:
        raise Invalid("No LLM is configured. Set SYNC_LLM_URL and SYNC_LLM_MODEL, or go offline.")
    return None if route == "offline" else configured


def found_offline(
    utterances: Sequence[Utterance], embedder: Embedder, progress: Progress = silent
) -> list[Finding]:
    return [
        Finding(
            decision=FoundDecision(
                text=shorten(text, _LONGEST), quote=quote[:_LONGEST], confidence=confidence
            ),
            lines=lines,
        )
        for text, quote, lines, confidence in spot_decisions(utterances, embedder, progress)
    ]


def extract(
    utterances: Sequence[Utterance],
    embedder: Embedder,
    llm: Llm | None = None,
    held_on: date | None = None,
    progress: Progress = silent,
) -> tuple[list[Verified], Counter[str]]:
    """Finds and verifies decisions in one call. A capture does the same in resumable steps."""
    findings: list[Finding] = []
    if llm is None:
        findings = found_offline(utterances, embedder, progress)
    else:
        transcript = ChunkedTranscript(utterances)
        chunks, done = transcript.chunks(), 0
        while chunks:
            progress("Asking the LLM", done, done + len(chunks))
            chunks[:1] = transcript.read(llm, chunks[0], findings, held_on)
            done += 1
    return Verifier(Speech(utterances), embedder).verify(findings)
