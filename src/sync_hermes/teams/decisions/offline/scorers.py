"""The two kinds of fitted model, applied with NumPy alone."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import Vectors
from sync_hermes.teams.decisions.offline.segment import Segment

Array = NDArray[Any]


class Linear(NamedTuple):
    """A linear model that scores a sentence by the terms and the embedding of its frame."""

    terms: Mapping[str, int]
    wording: Vectors  # A row per term, a column per label.
    meaning: Vectors  # A row per embedding dimension, a column per label.
    bias: Vectors

    def scores(self, segment: Segment) -> Array:
        scores: Array = segment.frames @ self.meaning + self.bias
        for score, wording in zip(scores, segment.wordings, strict=True):
            if rows := sorted(self.terms[term] for term in wording.terms() if term in self.terms):
                score += self.wording[rows].sum(axis=0) / np.sqrt(len(rows))
        return scores


class Forest(NamedTuple):
    """Boosted trees, with all their nodes in flat arrays. A leaf is its own child."""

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
