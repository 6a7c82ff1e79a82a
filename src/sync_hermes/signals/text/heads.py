"""A multinomial logistic model over a text's embedding and its wording."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sync_hermes.language.embedder import Vectors
from sync_hermes.signals.text.words import stem, words

Scores = NDArray[np.float64]


def terms(text: str) -> list[str]:
    """The distinct stems and pairs of stems: the wording that an embedding blurs."""
    stems = [stem(word) for word in words(text)]
    return sorted({*stems, *(" ".join(pair) for pair in pairwise(stems))})


def term_features(text: str, vocabulary: Mapping[str, int]) -> tuple[list[int], float]:
    """The rows of the text's known terms, and the value that gives them unit length together."""
    rows = [vocabulary[term] for term in terms(text) if term in vocabulary]
    return rows, max(len(rows), 1) ** -0.5


@dataclass(frozen=True)
class Heads:
    """Each array has a column for each label, and a last one for "none of these"."""

    labels: tuple[str, ...]
    vocabulary: Mapping[str, int]  # A term's row in `wording`.
    meaning: NDArray[np.float32]  # A row for each dimension of the embedding.
    wording: NDArray[np.float32]
    bias: NDArray[np.float32]

    def log_odds(self, text: str, vector: Vectors) -> Scores:
        """Of each label against "none of these"."""
        known, value = term_features(text, self.vocabulary)
        sums = vector @ self.meaning + self.wording[known].sum(axis=0) * value + self.bias
        return np.array(sums[:-1] - sums[-1], dtype=np.float64)

    def probabilities(self, text: str, vector: Vectors) -> Scores:
        odds = np.exp(self.log_odds(text, vector))
        return odds / (1 + float(odds.sum()))
