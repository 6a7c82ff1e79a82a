"""Reads rationales, options and questions with the fitted models."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import Embedder, Vectors, pooled
from sync_hermes.core.progress import Progress, silent
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.cues import cue_odds
from sync_hermes.people.signals.text.models import Scores
from sync_hermes.people.signals.text.options import leaning, may_lean, may_take_stance
from sync_hermes.people.signals.text.passages import Passage, passages
from sync_hermes.people.signals.text.weights import Weights, shipped_weights
from sync_hermes.people.signals.text.words import is_english

MAX_REASONS = 3

REASON_THRESHOLD = 0.65
VOICE_THRESHOLD = 0.8  # Counting a rejected signal is far worse than missing a held one.
_REJECTING_VOICE = 0.1
_COMES_UP = 0.02  # Low, since the networks were trained to score a dismissed signal weakly.
STANCE_THRESHOLD = 0.6
TOPIC_THRESHOLD = 0.28

_ARGUMENT_ODDS = 5.5
# In a longer rationale, some passage often looks like an argument by chance.
_ARGUMENT_PASSAGES = 2
# The value model takes most talk of money for thrift, so thrift has a higher threshold.
_IMPLIED_THRESHOLDS = np.array([0.65 if name == "thrift" else 0.35 for name in NAMES])

# These two are subtracted from log odds.
_PHRASE_HANDICAP = 2.0  # Out of its sentence, a phrase is easy to misread.
# Times the log of the number of passages, since each risks a false positive.
_LENGTH_HANDICAP = 0.7

# `scores` adds this share of a stated reason's log odds above the floor to the value model's.
_STATED_SHARE = 0.4
_STATED_FLOOR = -2.0

_OPTION_WORDS = 10
_TOPIC_CHARACTERS = 1_000

T = TypeVar("T")
_Model = Callable[[str, Vectors], T]  # Takes a text and its token vectors.


class Reason(NamedTuple):
    signal: str
    quote: str  # Verbatim, from the rationale's `own_words`.
    strength: float


class Topic(NamedTuple):
    category: str | None
    vector: Vectors


class _Scored(NamedTuple):
    passage: Passage
    scores: Scores


class _Found(NamedTuple):
    passage: Passage
    stated: Scores  # Log odds.
    implied: Scores  # Probabilities, set to 0 below the threshold.


class _Mention(NamedTuple):
    """A signal that a passage mentions, whether the writer holds or rejects it."""

    column: int
    passage: Passage
    strength: float


class TextReader:
    """Runs the models on batches of texts. No text's result depends on the rest of its batch."""

    def __init__(self, embedder: Embedder, weights: Weights | None = None) -> None:
        self._embedder = embedder
        self._given = weights

    def reasons(self, texts: Sequence[str], progress: Progress = silent) -> list[list[Reason]]:
        """Returns each rationale's reasons, strongest first, with at most one for each signal."""
        return [held for held, _ in self.held_and_rejected(texts, progress)]

    def held_and_rejected(
        self, texts: Sequence[str], progress: Progress = silent
    ) -> list[tuple[list[Reason], list[Reason]]]:
        """Returns each rationale's reasons and, if it has none, the signal that it rejects."""
        found = self._found(texts, progress)
        mentions, subjects = list(map(_mentions, found)), list(map(_subjects, found))
        contexts = (one.passage.in_context for each in mentions + subjects for one in each)
        voices = self._read(contexts, self._voice, progress)

        def voiced(each: Sequence[_Mention], least: float, most: float) -> list[Reason]:
            return [
                Reason(NAMES[column], passage.text, strength)
                for column, passage, strength in each
                if least <= voices[passage.in_context][column] <= most
            ]

        read = []
        for named, about in zip(mentions, subjects, strict=True):
            held = voiced(named, VOICE_THRESHOLD, 1)[:MAX_REASONS]
            read.append((held, [] if held else voiced(about, 0, _REJECTING_VOICE)))
        return read

    def scores(self, texts: Sequence[str], progress: Progress = silent) -> Scores:
        """Scores from 0 to 1 how far each text draws on each signal, stated or implied."""
        values = self._weights.values
        columns = [NAMES.index(label) for label in values.labels]

        def model(text: str, tokens: Vectors) -> tuple[Scores, Scores]:
            return values.log_odds(text, tokens), self._voice(text, tokens)

        found = self._found(texts, progress)
        proses = [" ".join(one.passage.text for one in each) for each in found]
        read = self._read(filter(None, proses), model, progress)
        scores = np.zeros((len(texts), len(NAMES)))
        for row, each, prose in zip(scores, found, proses, strict=True):
            if each:
                implied, voice = read[prose]
                odds = np.max([one.stated for one in each], axis=0)
                stated = np.maximum(odds[columns] - _STATED_FLOOR, 0)
                odds[columns] = implied + _STATED_SHARE * stated
                row[:] = _chance(odds) * np.minimum(1, voice / VOICE_THRESHOLD)
        return scores

    def stances(self, texts: Sequence[str], progress: Progress = silent) -> list[frozenset[str]]:
        """Returns the signals that each option, or agreement with each statement, stands for."""

        def model(text: str, tokens: Vectors) -> Scores:
            return self._weights.stances.probabilities(text, pooled(tokens))

        found = self._passages(texts)
        readings = (reading for each in found for one in each for reading in one.readings)
        scores = self._read(readings, model, progress)
        return [
            _stance([_Scored(one, _best(scores[part] for part in one.readings)) for one in each])
            for each in found
        ]

    def leanings(self, options: Sequence[str], progress: Progress = silent) -> list[Scores]:
        """Scores each option on each signal, from -1 if it sacrifices it to 1 if it serves it."""
        heads, known = self._weights.leanings, self._weights.english

        def model(text: str, tokens: Vectors) -> Scores:
            return leaning(heads.labels, heads.probabilities(text, pooled(tokens)))

        legible = (text for text in options if may_lean(text) and is_english(text, known))
        found = self._read(legible, model, progress)
        return [found.get(text, np.zeros(len(NAMES))) for text in options]

    def topics(self, texts: Sequence[str], progress: Progress = silent) -> list[Topic]:
        """Each question's category, where one fits, and its embedding."""
        openings = [text[:_TOPIC_CHARACTERS] for text in texts]
        distinct = list(dict.fromkeys(openings))
        vectors = self._embedder.embed(distinct, progress)
        topics = {
            text: Topic(self.category_of(text, vector), vector)
            for text, vector in zip(distinct, vectors, strict=True)
        }
        return [topics[text] for text in openings]

    def category_of(self, text: str, vector: Vectors) -> str | None:
        """Returns the category of a question that is already embedded, or None if none fits."""
        heads, opening = self._weights.topics, text[:_TOPIC_CHARACTERS]
        scores = heads.probabilities(opening, vector)
        fits = scores.max() >= TOPIC_THRESHOLD and is_english(opening, self._weights.english)
        return heads.labels[scores.argmax()] if fits else None

    @property
    def _weights(self) -> Weights:
        return self._given or shipped_weights()

    def _found(self, texts: Sequence[str], progress: Progress) -> list[list[_Found]]:
        """Each text's passages, with the signals that come up in them."""
        weights = self._weights
        cut = self._passages(texts)
        brief = {one.text for each in cut if len(each) <= _ARGUMENT_PASSAGES for one in each}

        def model(text: str, tokens: Vectors) -> tuple[Scores, Scores]:
            stated = weights.reasons.log_odds(text, tokens) + cue_odds(text, weights.english)
            implied = _implied(weights, text, tokens) if text in brief else np.zeros(len(NAMES))
            return stated, implied

        parts = (part for each in cut for one in each for part in one.readings + one.phrases)
        read = self._read(parts, model, progress)

        def found(passage: Passage, count: int) -> _Found:
            rows = [read[reading][0] for reading in passage.readings]
            rows += [read[phrase][0] - _PHRASE_HANDICAP for phrase in passage.phrases]
            stated = np.max(rows, axis=0) - _LENGTH_HANDICAP * np.log(count)
            # The same text may have been scored as part of a brief rationale, so check the count
            # again.
            implied = read[passage.text][1] * (count <= _ARGUMENT_PASSAGES)
            return _Found(passage, stated, implied)

        return [[found(passage, len(each)) for passage in each] for each in cut]

    def _voice(self, _: str, tokens: Vectors) -> Scores:
        """For each signal, the chance that the writer gives it weight, if it is mentioned."""
        return _chance(self._weights.voice.log_odds(tokens).astype(np.float64))

    def _read(self, texts: Iterable[str], model: _Model[T], progress: Progress) -> dict[str, T]:
        distinct = list(dict.fromkeys(texts))
        vectors = self._embedder.token_vectors(distinct, progress)
        return {text: model(text, tokens) for text, tokens in zip(distinct, vectors, strict=True)}

    def _passages(self, texts: Sequence[str]) -> list[list[Passage]]:
        known = self._weights.english
        found = {
            text: [each for each in passages(text) if is_english(each.text, known)]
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
        scores ** max(1, len(passage.text.split()) / _OPTION_WORDS) ** 2
        for passage, scores in scored
        if may_take_stance(passage.text)
    )
    return frozenset(NAMES[signal] for signal in np.flatnonzero(best >= STANCE_THRESHOLD))


def _implied(weights: Weights, text: str, tokens: Vectors) -> Scores:
    chances = np.zeros(len(NAMES))
    # The value model was trained only on arguments, and in other prose detects just the topic.
    if weights.arguments.log_odds(tokens)[0] >= _ARGUMENT_ODDS:
        columns = [NAMES.index(label) for label in weights.values.labels]
        chances[columns] = _chance(weights.values.log_odds(text, tokens))
    return np.where(chances >= _IMPLIED_THRESHOLDS, chances, 0)


def _mentions(found: Sequence[_Found]) -> list[_Mention]:
    """Each signal's best passage, strongest first. Any stated one outranks all implied ones."""
    if not found:
        return []
    stated = _chance(np.array([one.stated for one in found]))
    implied = np.array([one.implied for one in found])
    strengths = np.where(stated >= REASON_THRESHOLD, stated, REASON_THRESHOLD * implied)
    mentions = [
        _Mention(column, found[row].passage, float(strengths[row, column]))
        for column, row in enumerate(strengths.argmax(axis=0))
        if strengths[row, column]
    ]
    return sorted(mentions, key=lambda mention: -mention.strength)


def _subjects(found: Sequence[_Found]) -> list[_Mention]:
    """Returns the signal that a brief rationale is most about, if any, and none for a long one."""
    if not 0 < len(found) <= _ARGUMENT_PASSAGES:
        return []
    stated = _chance(np.array([one.stated for one in found]))
    row, column = map(int, np.unravel_index(stated.argmax(), stated.shape))
    strength = float(stated[row, column])
    return [_Mention(column, found[row].passage, strength)] if strength >= _COMES_UP else []
