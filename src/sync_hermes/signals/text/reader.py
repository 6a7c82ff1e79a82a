"""Reads rationales, options and questions with the fitted heads."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.progress import Progress, silent
from sync_hermes.language.embedder import Embedder, Vectors
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text.heads import Heads, Scores
from sync_hermes.signals.text.passages import Passage, passages
from sync_hermes.signals.text.stances import may_take_stance
from sync_hermes.signals.text.strength import strength
from sync_hermes.signals.text.weights import Weights, shipped_weights
from sync_hermes.signals.text.words import is_english

MAX_REASONS = 3

REASON_THRESHOLD = 0.6
STANCE_THRESHOLD = 0.6
TOPIC_THRESHOLD = 0.28

_OPTION_WORDS = 10
_TOPIC_CHARACTERS = 1_000


class Reason(NamedTuple):
    signal: str
    start: int  # `text[start:end]` is the quote.
    end: int
    strength: float


class Topic(NamedTuple):
    category: str | None
    vector: Vectors


class _Scored(NamedTuple):
    passage: Passage
    scores: Scores


class TextReader:
    """What it finds in a text never depends on the texts that are read with it."""

    def __init__(self, embedder: Embedder, weights: Weights | None = None) -> None:
        self._embedder = embedder
        self._given = weights

    def reasons(self, texts: Sequence[str], progress: Progress = silent) -> list[list[Reason]]:
        """Each rationale's strongest reasons first, one at most for a signal."""
        return [_reasons(scored) for scored in self._score(texts, self._weights.reasons, progress)]

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        """Texts by signals: the strength of the best passage, even if too weak to be a reason."""
        scored = self._score(texts, self._weights.reasons, progress)
        best = [_best(passage.scores for passage in each) for each in scored]
        return np.array(best).reshape(len(texts), len(NAMES))

    def stances(self, texts: Sequence[str], progress: Progress = silent) -> list[frozenset[str]]:
        """The signals that choosing each option, or agreeing with each statement, weighs."""
        return [_stance(scored) for scored in self._score(texts, self._weights.stances, progress)]

    def topics(self, texts: Sequence[str], progress: Progress = silent) -> list[Topic]:
        """Each question's category, where one fits, and its embedding."""
        openings = [text[:_TOPIC_CHARACTERS] for text in texts]
        distinct = list(dict.fromkeys(openings))
        vectors = self._embedder.embed(distinct, progress)
        heads = self._weights.topics
        topics = {}
        for text, vector, scores in zip(
            distinct, vectors, heads.probabilities(distinct, vectors), strict=True
        ):
            fits = scores.max() >= TOPIC_THRESHOLD and is_english(text, self._weights.english)
            topics[text] = Topic(heads.labels[scores.argmax()] if fits else None, vector)
        return [topics[text] for text in openings]

    @property
    def _weights(self) -> Weights:
        return self._given or shipped_weights()

    def _score(self, texts: Sequence[str], heads: Heads, progress: Progress) -> list[list[_Scored]]:
        found = {text: self._english_passages(text) for text in dict.fromkeys(texts)}
        readings = list(
            dict.fromkeys(
                reading for each in found.values() for one in each for reading in one.readings
            )
        )
        vectors = self._embedder.embed(readings, progress)
        scores = dict(zip(readings, heads.probabilities(readings, vectors), strict=True))
        known = self._weights.english
        return [
            [_Scored(passage, strength(passage, scores, known)) for passage in found[text]]
            for text in texts
        ]

    def _english_passages(self, text: str) -> list[Passage]:
        known = self._weights.english
        return [each for each in passages(text) if is_english(each.readings[0], known)]


def reference_shares() -> NDArray[np.float64]:
    """Each signal's share of the reasons in a reference population, in catalog order."""
    return shipped_weights().reference_shares.copy()


def _best(rows: Iterable[Scores]) -> Scores:
    best: Scores = np.max([np.zeros(len(NAMES)), *rows], axis=0)
    return best


def _stance(scored: Sequence[_Scored]) -> frozenset[str]:
    # A long statement makes several claims, and to agree with it says less about any one.
    best = _best(
        scores ** max(1, len(passage.readings[0].split()) / _OPTION_WORDS) ** 2
        for passage, scores in scored
        if may_take_stance(passage.readings[0])
    )
    return frozenset(NAMES[signal] for signal in np.flatnonzero(best >= STANCE_THRESHOLD))


def _reasons(scored: Sequence[_Scored]) -> list[Reason]:
    reasons = []
    for signal in np.flatnonzero(_best(each.scores for each in scored) >= REASON_THRESHOLD):
        passage, scores = scored[int(np.argmax([each.scores[signal] for each in scored]))]
        reasons.append(Reason(NAMES[signal], passage.start, passage.end, float(scores[signal])))
    return sorted(reasons, key=lambda reason: -reason.strength)[:MAX_REASONS]
