"""Verifies each finding against the transcript, whichever route found it.

Only clearly wrong findings are dropped. A doubtful one is kept with the reason, for an admin.
"""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel

from sync_hermes.api.captures import FoundDecision
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions.extraction import phrases, quote_context
from sync_hermes.teams.decisions.extraction.details import grounded
from sync_hermes.teams.decisions.extraction.quote_context import QuoteContext, share_in
from sync_hermes.teams.decisions.extraction.speech import Span, Speech, words_of

_SURE = 0.7
_REFERRED_TO = 3  # How many sentences back "let's do that" can refer.
_FEWEST_WORDS = 3
_SHARED_WORDS = 0.5
_NEAR_MEANING = 0.55


class Dropped(StrEnum):
    NO_QUOTE = "quote not found"
    UNRELATED = "quote does not bear on it"
    REVERSED = "turned down or reversed"
    INSTRUCTION = "an instruction to a machine"
    REPEATED = "repeated"


class Finding(BaseModel):
    decision: FoundDecision
    lines: list[int] = []  # The lines that the route reported.
    taken_back: list[str] = []  # Quotes in which the LLM saw the decision reversed.


class Verified(NamedTuple):
    decision: FoundDecision  # Its quote is replaced by the transcript's own text.
    span: Span
    lines: list[int]
    doubt: str | None


class Verifier:
    def __init__(self, speech: Speech, embedder: Embedder) -> None:
        self._speech = speech
        self._embedder = embedder
        self._possible_reversals = quote_context.possible_reversals(speech)
        self._vocabulary = (
            phrases.content_of(speech.text(0, len(speech.sentences))) - phrases.DECIDING
        )

    def verify(self, findings: Sequence[Finding]) -> tuple[list[Verified], Counter[str]]:
        """Returns the findings that pass, in meeting order, and counts the others by cause."""
        results = [self._verified(finding) for finding in findings]
        dropped: Counter[str] = Counter(one.value for one in results if isinstance(one, Dropped))
        held = [one for one in results if isinstance(one, Verified)]
        kept: list[Verified] = []
        for one in sorted(held, key=lambda one: (bool(one.doubt), -one.decision.confidence)):
            if any(self._is_same(one, other.decision.text, [other.span]) for other in kept):
                dropped[Dropped.REPEATED.value] += 1
            else:
                kept.append(one)
        kept.sort(key=lambda one: one.span)
        return [_unless_replaced(one, kept) for one in kept], dropped

    def is_logged(self, one: Verified, text: str, quote: str) -> bool:
        """Whether a finding repeats the log entry that has this text and quote."""
        spans = self._speech.find(quote)
        return bool(spans) and self._is_same(one, text, spans)

    def _is_same(self, one: Verified, text: str, spans: Sequence[Span]) -> bool:
        """Whether two findings use the same words, or overlap and one contains the other."""
        own = one.decision.text
        if any(
            tell(own) != tell(text)
            for tell in (quote_context.numbers_in, quote_context.is_negative)
        ):
            return False
        ours, theirs = (
            [word for word in phrases.content_in_order(each) if word in self._vocabulary]
            for each in (own, text)
        )
        if any(one.span.overlaps(span) for span in spans):
            return {*ours} <= {*theirs} or {*theirs} <= {*ours}
        return bool(ours) and ours == theirs

    def _verified(self, finding: Finding) -> Verified | Dropped:
        decision, speech = finding.decision, self._speech
        if not (spans := speech.find(decision.quote)):
            return Dropped.NO_QUOTE
        span = max(spans, key=lambda span: self._fit(finding, span))
        context = QuoteContext(speech, decision.text, span, self._possible_reversals)
        if context.is_instruction():
            return Dropped.INSTRUCTION
        if not self._supports(span, decision.text):
            return Dropped.UNRELATED
        retracted = [s.said for quote in finding.taken_back for s in speech.find(quote) if s > span]
        if context.is_taken_back() or any(
            phrases.NEGATES.search(said) and quote_context.is_about(decision.text, said)
            for said in retracted
        ):
            return Dropped.REVERSED
        doubts = {
            "it may have been changed later": retracted,
            "its finder is unsure": decision.confidence < _SURE,
            "its quote says little": len(words_of(span.said)) < _FEWEST_WORDS,
        }
        doubt = next((doubt for doubt, holds in doubts.items() if holds), None) or context.doubt()
        quoted = speech.lines(span)
        lines = finding.lines if {*finding.lines} & {*quoted} else quoted
        return Verified(grounded(decision, speech, span), span, lines[:3], doubt)

    def _fit(self, finding: Finding, span: Span) -> tuple[bool, float, int]:
        """Ranks the places of a quote: the reported lines first, then by topic, then the latest."""
        named = bool({*self._speech.lines(span)} & {*finding.lines})
        lead_in = self._speech.text(span.first - _REFERRED_TO, span.last)
        return named, share_in(finding.decision.text, lead_in), span.first

    def _supports(self, span: Span, text: str) -> bool:
        """Whether the quote is about the decision. A bare assent refers to what precedes it."""
        said = span.said
        if len(phrases.content_of(said) - phrases.DECIDING) <= 1:
            is_assent = phrases.ASSENTS.search(said) or phrases.SETTLES.search(said)
            said = self._speech.text(span.first - _REFERRED_TO, span.last) if is_assent else said
        lead_in = self._speech.text(span.first - 1, span.first - 1)
        if share_in(text, said) and share_in(text, f"{lead_in} {said}") >= _SHARED_WORDS:
            return True
        first, second = self._embedder.embed([said, text])
        return bool(first @ second >= _NEAR_MEANING)


def _unless_replaced(one: Verified, others: Sequence[Verified]) -> Verified:
    """Adds a doubt if a later decision is nearly the same, such as a launch on another day."""
    if one.doubt:
        return one
    ours = phrases.content_of(one.decision.text)
    later = (phrases.content_of(o.decision.text) for o in others if o.span.first > one.span.last)
    is_replaced = any(
        len(ours & theirs) >= max(2, len(ours) - 1, len(theirs) - 1) for theirs in later
    )
    return one._replace(doubt="a later decision may replace it") if is_replaced else one
