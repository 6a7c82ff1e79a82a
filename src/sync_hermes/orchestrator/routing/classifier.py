"""Which skill a text asks for: kernel ridge regression on its meaning, words and cues."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sync_hermes.language.embedder import DIMENSIONS, Embedder, Vectors, pooled
from sync_hermes.orchestrator.routing import wording
from sync_hermes.orchestrator.routing.cues import CUES
from sync_hermes.orchestrator.routing.examples import examples
from sync_hermes.orchestrator.routing.spelling import Spelling

Scores = dict[str, float]  # By label: near 1 for a sure one, near 0 for the rest.

_RIDGE = 0.07
_WORD_WEIGHT = 1.1
_CUE_WEIGHT = 0.35
_INNER_WEIGHT = 1.7
_LAST_WEIGHT = 0.8
_ASKING_SHARE = 0.35


class Classifier:
    """Fitted on construction. Without an embedder it goes by words alone."""

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        requests, labels = zip(*examples(), strict=True)
        texts = [_direct(wording.plain(request)) for request in requests]
        self._labels = sorted(set(labels))
        counts = Counter(term for text in texts for term in _terms(text))
        self._spelling = Spelling(texts)
        self._columns = {term: column for column, term in enumerate(sorted(counts))}
        self._rarity = np.log(len(texts) / np.array([counts[term] for term in self._columns]))
        self._examples = self._features(texts)
        wanted = np.array(labels)[:, None] == np.array(self._labels)
        likeness = self._likeness(self._examples) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(likeness, wanted)

    @property
    def knows_meaning(self) -> bool:
        return self._embedder is not None

    def scores(self, text: str) -> Scores:
        """Of a plain text. What it asks is read again without its background."""
        text = self._spelling.mended(text.replace("_", " "))
        views = list(dict.fromkeys([_direct(text), " ".join(wording.asking(text))]))
        by_view = self._likeness(self._features(views)) @ self._weights
        scores = (1 - _ASKING_SHARE) * by_view[0] + _ASKING_SHARE * by_view[-1]
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def _likeness(self, features: Vectors) -> Vectors:
        """To each example. Squared, so that near examples count for more than many far ones."""
        cosines: Vectors = features @ self._examples.T
        return cosines * cosines

    def _features(self, texts: Sequence[str]) -> Vectors:
        words = np.zeros((len(texts), len(self._columns)), np.float32)
        for row, text in zip(words, texts, strict=True):
            columns = [self._columns[term] for term in _terms(text) if term in self._columns]
            row[columns] = self._rarity[columns] / (np.linalg.norm(self._rarity[columns]) or 1)
        cues = np.array([[bool(cue.search(text)) for cue in CUES] for text in texts], np.float32)
        blocks = [words * _WORD_WEIGHT, cues * _CUE_WEIGHT]
        if self._embedder:
            blocks.append(np.array([_meaning(one) for one in self._embedder.token_vectors(texts)]))
        features = np.hstack(blocks, dtype=np.float32)
        features /= np.linalg.norm(features, axis=1, keepdims=True).clip(1e-6)
        return features


def ranked(scores: Scores) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _direct(text: str) -> str:
    return " ".join(map(wording.direct, wording.sentences(text)))


def _meaning(tokens: Vectors) -> Vectors:
    """The inner layer keeps the form of a question, which the last gives up for its subject."""
    inner = tokens[:, :DIMENSIONS].mean(axis=0)
    return np.hstack([_LAST_WEIGHT * pooled(tokens), _INNER_WEIGHT * inner / np.linalg.norm(inner)])


def _terms(text: str) -> set[str]:
    """Words, pairs of words, and runs of letters, which survive a typing slip."""
    words = re.findall(r"\w+", re.sub(r"\d+", "0", text.lower().replace("'", "")))
    pairs = {f"{one[:5]}+{other[:5]}" for one, other in pairwise(["^", *words])}
    runs = {f" {word} "[at : at + 4] for word in words for at in range(len(word) - 1)}
    return {f"={word}" for word in words} | pairs | runs
