"""Reads rationales, options and questions with the fitted models."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.progress import Progress, silent
from sync_hermes.language.embedder import Embedder, Vectors, pooled
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text.cues import cue_odds
from sync_hermes.signals.text.heads import Scores
from sync_hermes.signals.text.passages import Passage, passages
from sync_hermes.signals.text.stances import may_take_stance
from sync_hermes.signals.text.weights import Weights, shipped_weights
from sync_hermes.signals.text.words import is_english

MAX_REASONS = 3

REASON_THRESHOLD = 0.65
STANCE_THRESHOLD = 0.6
TOPIC_THRESHOLD = 0.28

# These two are taken off log odds.
_PHRASE_HANDICAP = 2.0  # Out of its sentence, a phrase is easy to misread.
_LENGTH_HANDICAP = 0.7  # Times the log of the count of passages: each is a chance of a false find.

# A stated reason adds to what the value model finds: this share of its log odds above the floor.
_STATED_SHARE = 0.4
_STATED_FLOOR = -2.0

_OPTION_WORDS = 10
_TOPIC_CHARACTERS = 1_000

_Model = Callable[[str, Vectors], Scores]  # From a text and its token vectors.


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
        return [_reasons(each) for each in self._reason_odds(texts, progress)]

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        """Texts by signals, from 0 to 1: how far a text draws on each, stated or implied."""
        values = self._weights.values
        columns = [NAMES.index(label) for label in values.labels]
        scored = self._reason_odds(texts, progress)
        proses = [" ".join(one.passage.readings[0] for one in each) for each in scored]
        implied = self._read(filter(None, proses), values.log_odds, progress)
        scores = np.zeros((len(texts), len(NAMES)))
        for row, each, prose in zip(scores, scored, proses, strict=True):
            if each:
                odds = np.max([one.scores for one in each], axis=0)
                stated = np.maximum(odds[columns] - _STATED_FLOOR, 0)
                odds[columns] = implied[prose] + _STATED_SHARE * stated
                row[:] = _chance(odds)
        return scores

    def stances(self, texts: Sequence[str], progress: Progress = silent) -> list[frozenset[str]]:
        """The signals that choosing each option, or agreeing with each statement, weighs."""

        def model(text: str, tokens: Vectors) -> Scores:
            return self._weights.stances.probabilities(text, pooled(tokens))

        found = self._passages(texts)
        readings = (reading for each in found for one in each for reading in one.readings)
        scores = self._read(readings, model, progress)
        return [
            _stance([_Scored(one, _best(scores[part] for part in one.readings)) for one in each])
            for each in found
        ]

    def topics(self, texts: Sequence[str], progress: Progress = silent) -> list[Topic]:
        """Each question's category, where one fits, and its embedding."""
        openings = [text[:_TOPIC_CHARACTERS] for text in texts]
        distinct = list(dict.fromkeys(openings))
        vectors = self._embedder.embed(distinct, progress)
        heads = self._weights.topics
        topics = {}
        for text, vector in zip(distinct, vectors, strict=True):
            scores = heads.probabilities(text, vector)
            fits = scores.max() >= TOPIC_THRESHOLD and is_english(text, self._weights.english)
            topics[text] = Topic(heads.labels[scores.argmax()] if fits else None, vector)
        return [topics[text] for text in openings]

    @property
    def _weights(self) -> Weights:
        return self._given or shipped_weights()

    def _reason_odds(self, texts: Sequence[str], progress: Progress) -> list[list[_Scored]]:
        """Each text's passages, with their log odds of giving each signal as a reason."""
        weights = self._weights

        def model(text: str, tokens: Vectors) -> Scores:
            return weights.reasons.log_odds(text, tokens) + cue_odds(text, weights.english)

        found = self._passages(texts)
        parts = (part for each in found for one in each for part in one.readings + one.phrases)
        odds = self._read(parts, model, progress)

        def scored(passage: Passage, count: int) -> _Scored:
            rows = [odds[reading] for reading in passage.readings]
            rows += [odds[phrase] - _PHRASE_HANDICAP for phrase in passage.phrases]
            return _Scored(passage, np.max(rows, axis=0) - _LENGTH_HANDICAP * np.log(count))

        return [[scored(passage, len(each)) for passage in each] for each in found]

    def _read(self, texts: Iterable[str], model: _Model, progress: Progress) -> dict[str, Scores]:
        distinct = list(dict.fromkeys(texts))
        vectors = self._embedder.token_vectors(distinct, progress)
        return {text: model(text, tokens) for text, tokens in zip(distinct, vectors, strict=True)}

    def _passages(self, texts: Sequence[str]) -> list[list[Passage]]:
        known = self._weights.english
        found = {
            text: [each for each in passages(text) if is_english(each.readings[0], known)]
            for text in dict.fromkeys(texts)
        }
        return [found[text] for text in texts]


def reference_shares() -> NDArray[np.float64]:
    """Each signal's share of the reasons in a reference population, in catalog order."""
    return shipped_weights().reference_shares.copy()


def _chance(log_odds: Scores) -> Scores:
    chance: Scores = 1 / (1 + np.exp(-log_odds))
    return chance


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
    strengths = _best(_chance(each.scores) for each in scored)
    reasons = []
    for signal in np.flatnonzero(strengths >= REASON_THRESHOLD):
        passage, _ = scored[int(np.argmax([each.scores[signal] for each in scored]))]
        reasons.append(Reason(NAMES[signal], passage.start, passage.end, float(strengths[signal])))
    return sorted(reasons, key=lambda reason: -reason.strength)[:MAX_REASONS]
