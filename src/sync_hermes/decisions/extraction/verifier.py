"""Holds each finding to the transcript, whoever found it."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel

from sync_hermes.api.captures import FoundDecision
from sync_hermes.core.text import fold
from sync_hermes.decisions.extraction import cues
from sync_hermes.decisions.extraction.speech import Span, Speech
from sync_hermes.language.embedder import Embedder

_SURE = 0.7
_BEFORE, _AFTER = 4, 3  # Utterances that count as a quote's surroundings.
_ANSWERED_WITHIN = 2
_SHARED_WORDS = 0.5
_NEAR_MEANING = 0.55
_SAME_MEANING = 0.7
_NUMBER = re.compile(r"\d+")


class Dropped(StrEnum):
    NO_QUOTE = "quote not found"
    UNRELATED = "quote does not bear on it"
    REVERSED = "turned down or reversed"
    INSTRUCTION = "an instruction to a machine"
    REPEATED = "repeated"


class Finding(BaseModel):
    decision: FoundDecision
    lines: list[int] = []  # Where its finder says it is.
    taken_back: list[str] = []  # Quotes in which its finder saw it reversed.


class Verified(NamedTuple):
    decision: FoundDecision  # With the quote as it was really said.
    span: Span
    lines: list[int]
    doubt: str | None


class Verifier:
    def __init__(self, speech: Speech, embedder: Embedder) -> None:
        self._speech = speech
        self._embedder = embedder
        self._retractions = [
            (at, cues.content_of(clause))
            for at, one in enumerate(speech.utterances)
            if cues.AFTERTHOUGHT.search(speech.text(at - 1, at)) and "?" not in one.text
            for clause in cues.clauses_of(one.text)
            if cues.REVERSES.search(clause) and not cues.SUPPOSES.search(clause)
        ]

    def verify(self, findings: Sequence[Finding]) -> tuple[list[Verified], Counter[str]]:
        """Those that hold, in the meeting's order, and a count of the others by cause."""
        results = [self._verified(finding) for finding in findings]
        dropped: Counter[str] = Counter(one.value for one in results if isinstance(one, Dropped))
        held = [one for one in results if isinstance(one, Verified)]
        kept: list[Verified] = []
        for one in sorted(held, key=lambda one: (bool(one.doubt), -one.decision.confidence)):
            if any(self.is_same(one, other.decision.text, other.lines) for other in kept):
                dropped[Dropped.REPEATED.value] += 1
            else:
                kept.append(one)
        return sorted(kept, key=lambda one: one.span), dropped

    def is_same(self, one: Verified, text: str, lines: Sequence[int]) -> bool:
        """In nearly the same words anywhere, or to the same effect in the same place."""
        ours, theirs = cues.content_of(one.decision.text), cues.content_of(text)
        if set(_NUMBER.findall(one.decision.text)) != set(_NUMBER.findall(text)):
            return False
        if ours and len(ours & theirs) >= 0.8 * len(ours | theirs):
            return _is_negative(one.decision.text) == _is_negative(text)
        return (
            bool({*one.lines} & {*lines}) and self._cosine(one.decision.text, text) >= _SAME_MEANING
        )

    def _verified(self, finding: Finding) -> Verified | Dropped:
        decision, speech = finding.decision, self._speech
        if not (spans := speech.find(decision.quote)):
            return Dropped.NO_QUOTE
        span = max(spans, key=lambda span: self._fit(finding, span))
        if cues.INSTRUCTS.search(speech.text(span.first, span.last)):
            return Dropped.INSTRUCTION
        by_itself = self._bears(span.said, decision.text)
        # "Let's do that" bears on whatever came just before it.
        before = speech.text(span.first - _BEFORE, span.last)
        if not (
            by_itself or (cues.SETTLES.search(span.said) and self._bears(before, decision.text))
        ):
            return Dropped.UNRELATED
        retractions = [s for quote in finding.taken_back for s in speech.find(quote) if s > span]
        if self._is_reversed(decision.text, span, retractions):
            return Dropped.REVERSED
        doubt = "it may have been taken back later" if retractions else self._doubt(decision, span)
        quoted = [one.line for one in speech.utterances[span.first : span.last + 1]]
        lines = finding.lines if {*finding.lines} & {*quoted} else list(dict.fromkeys(quoted))
        return Verified(self._grounded(decision, span), span, lines[:3], doubt)

    def _fit(self, finding: Finding, span: Span) -> tuple[bool, float, int]:
        """Of several places with the same words: the one named, the one on its topic, the last."""
        quoted = {one.line for one in self._speech.utterances[span.first : span.last + 1]}
        around = self._speech.text(span.first - _BEFORE, span.last)
        return bool(quoted & {*finding.lines}), _share_in(finding.decision.text, around), span.first

    def _bears(self, said: str, text: str) -> bool:
        if cues.content_of(text) and _share_in(text, said) >= _SHARED_WORDS:
            return True
        return self._cosine(said, text) >= _NEAR_MEANING

    def _is_reversed(self, text: str, span: Span, retractions: Sequence[Span]) -> bool:
        if any(
            cues.REVERSES.search(one.said) and self._is_about(text, one.said) for one in retractions
        ):
            return True
        if _is_negative(text):  # "Let's not" then only says the same again.
            return False
        answers = self._speech.utterances[span.last + 1 : span.last + 1 + _ANSWERED_WITHIN]
        rest = self._speech.text(span.first, span.last).partition(span.said)[2]
        for answer in (span.said, rest, *(one.text for one in answers)):
            # An answer with a topic of its own is about that, and so is what follows it.
            refusal = cues.REFUSES.search(answer)
            lead_in = answer[: refusal.start()] if refusal else answer
            if (
                answer is not span.said
                and len(cues.content_of(lead_in) - cues.content_of(text)) > 2
            ):
                break
            if refusal and (answer is not span.said or self._is_about(text, lead_in)):
                return True
        return any(at > span.last and _overlap(text, about) for at, about in self._retractions)

    def _is_about(self, text: str, said: str) -> bool:
        return _overlap(text, cues.content_of(said))

    def _doubt(self, decision: FoundDecision, span: Span) -> str | None:
        around = self._speech.text(span.first - _BEFORE, span.last + _AFTER)
        onward = self._speech.text(span.first, span.last + 1)
        doubts = {
            "its finder is unsure": decision.confidence < _SURE,
            "nobody is heard to settle it": not cues.SETTLES.search(onward)
            or (
                span.said.endswith("?") and not cues.SETTLES.search(onward.partition(span.said)[2])
            ),
            "it says more than was said there": _share_in(decision.text, around) < 0.7
            or not {*_NUMBER.findall(decision.text)} <= {*_NUMBER.findall(around)},
            "it may say the opposite of its quote": _is_negative(decision.text)
            != _is_negative(span.said),
        }
        return next((doubt for doubt, holds in doubts.items() if holds), None)

    def _grounded(self, decision: FoundDecision, span: Span) -> FoundDecision:
        """Only a speaker takes a part, and only someone who is named can be the owner."""

        def speakers(names: Sequence[str] | None) -> tuple[str, ...]:
            return tuple(filter(None, map(self._speaker, names or ())))

        owner = decision.owner
        if owner:
            owner = self._speaker(owner) or (owner if self._speech.mentions(owner) else None)
        checked = {
            "quote": span.said,
            "owner": owner,
            "proposed_by": speakers(decision.proposed_by),
            "supported_by": speakers(decision.supported_by),
            "objected_by": speakers(decision.objected_by),
        }
        return decision.model_copy(update=checked)

    def _speaker(self, name: str) -> str | None:
        speakers = self._speech.speakers
        exact = [one for one in speakers if fold(one) == fold(name)]
        partly = [
            one
            for one in speakers
            if {*fold(name).split()} <= {*fold(one).replace(",", " ").split()}
        ]
        return exact[0] if exact else partly[0] if len(partly) == 1 else None

    def _cosine(self, one: str, other: str) -> float:
        first, second = self._embedder.embed([one, other])
        return float(first @ second)


def _share_in(text: str, said: str) -> float:
    content = cues.content_of(text)
    return len(content & cues.content_of(said)) / max(len(content), 1)


def _overlap(text: str, about: set[str]) -> bool:
    """Two words in common, or one where either has little else to say."""
    content = cues.content_of(text)
    return len(content & about) >= (1 if min(len(content), len(about) - 1) <= 2 else 2)


def _is_negative(text: str) -> bool:
    return bool(cues.NEGATES.search(text))
