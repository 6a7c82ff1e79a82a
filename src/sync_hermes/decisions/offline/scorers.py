"""The two kinds of fitted model, applied with NumPy alone."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.decisions.offline.stretch import Stretch
from sync_hermes.language.embedder import Vectors

Array = NDArray[Any]


class Linear(NamedTuple):
    """Scores each sentence by its frame: the terms in it, and its embedding."""

    terms: Mapping[str, int]
    wording: Vectors  # Terms by labels.
    meaning: Vectors  # Dimensions by labels.
    bias: Vectors

    def scores(self, stretch: Stretch) -> Array:
        scores: Array = stretch.frames @ self.meaning + self.bias
        for score, wording in zip(scores, stretch.wordings, strict=True):
            if rows := sorted(self.terms[term] for term in wording.terms() if term in self.terms):
                score += self.wording[rows].sum(axis=0) / np.sqrt(len(rows))
        return scores


class Forest(NamedTuple):
    """Boosted trees, their nodes laid end to end. A leaf is its own child."""

    roots: Array
    feature: Array
    threshold: Array
    left: Array
    right: Array
    value: Array

    def chances(self, features: Array) -> Array:
        rows = np.arange(len(features))[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        while (self.left[nodes] != nodes).any():
            low = features[rows, self.feature[nodes]] <= self.threshold[nodes]
            nodes = np.where(low, self.left[nodes], self.right[nodes])
        return logistic(self.value[nodes].sum(axis=1))


def logistic(log_odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-log_odds))
    return chances
