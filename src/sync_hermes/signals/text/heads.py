"""A multinomial logistic model over a text's embedding and its wording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sync_hermes.language.embedder import Vectors
from sync_hermes.signals.text.cues import cues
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
    cueing: NDArray[np.float32]  # A row for each kind of cue.
    wording: NDArray[np.float32]
    bias: NDArray[np.float32]

    def probabilities(self, texts: Sequence[str], vectors: Vectors) -> Scores:
        """Texts by labels. Row by row, so that no rounding depends on the other texts."""
        scores = np.empty((len(texts), len(self.labels)))
        for row, (text, vector) in enumerate(zip(texts, vectors, strict=True)):
            known, value = term_features(text, self.vocabulary)
            odds = np.exp(
                vector @ self.meaning
                + self.cueing[cues(text)].sum(axis=0)
                + self.wording[known].sum(axis=0) * value
                + self.bias
            )
            scores[row] = odds[:-1] / odds.sum()
        return scores
