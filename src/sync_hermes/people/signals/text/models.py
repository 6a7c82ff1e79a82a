"""The classifiers of signals, and the networks and linear models that they blend."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import Vectors, pooled
from sync_hermes.people.signals.text.words import stem, words

_GIST_SHARE = 0.2
_SPELLING_SHARE = 0.2

Array = NDArray[np.float32]

BUCKETS = 1 << 15

Scores = NDArray[np.float64]


class Network(NamedTuple):
    hidden: Array  # Token dimensions by units.
    hidden_bias: Array
    attention: Array  # Units by labels: how relevant a token is to each label.
    vote: Array  # Units by labels: the token's score for each label.
    bias: Array

    def log_odds(self, tokens: Array) -> Array:
        """Returns each label's log odds.

        Each label attends to its own tokens, since a mean would drown a short reason in a long
        text.
        """
        units = np.maximum(tokens @ self.hidden + self.hidden_bias, 0)
        interest = units @ self.attention
        weights = np.exp(interest - interest.max(axis=0))
        pooled: Array = (weights * (units @ self.vote)).sum(axis=0) / weights.sum(axis=0)
        return pooled + self.bias


class Spelling(NamedTuple):
    rarity: Array  # Each bucket's inverse document frequency.
    vote: Array  # Buckets by labels.
    bias: Array

    def log_odds(self, text: str) -> Array:
        buckets, values = spelling_features(text, self.rarity)
        return values @ self.vote[buckets] + self.bias


class ValueModel(NamedTuple):
    """Predicts whether an argument draws on each signal, even without saying so."""

    labels: tuple[str, ...]
    networks: Sequence[Network]
    spelling: Spelling

    def log_odds(self, text: str, tokens: Vectors) -> Scores:
        spelling = self.spelling.log_odds(text)
        return (1 - _SPELLING_SHARE) * _mean(self.networks, tokens) + _SPELLING_SHARE * spelling


@dataclass(frozen=True)
class Heads:
    """A multinomial logistic model over a text's embedding and terms.

    Each array has a column for each label, and a last one for "none of these".
    """

    labels: tuple[str, ...]
    vocabulary: Mapping[str, int]  # A term's row in `wording`.
    meaning: NDArray[np.float32]  # A row for each dimension of the embedding.
    wording: NDArray[np.float32]
    bias: NDArray[np.float32]

    def log_odds(self, text: str, vector: Vectors) -> Scores:
        """Returns the log odds of each label against "none of these"."""
        known, value = term_features(text, self.vocabulary)
        sums = vector @ self.meaning + self.wording[known].sum(axis=0) * value + self.bias
        return np.array(sums[:-1] - sums[-1], dtype=np.float64)

    def probabilities(self, text: str, vector: Vectors) -> Scores:
        odds = np.exp(self.log_odds(text, vector))
        return odds / (1 + float(odds.sum()))


class ReasonModel(NamedTuple):
    """Predicts whether a passage gives each signal as a reason."""

    networks: Sequence[Network]
    gist: Heads  # Reads the whole passage, which offsets a network that fixes on one word.

    def log_odds(self, text: str, tokens: Vectors) -> Scores:
        gist = self.gist.log_odds(text, pooled(tokens))
        return (1 - _GIST_SHARE) * _mean(self.networks, tokens) + _GIST_SHARE * gist


def letter_runs(text: str) -> Counter[int]:
    """Counts the text's character n-grams of length three to five, by hash bucket."""
    return Counter(
        crc32(word[start : start + length].encode()) % BUCKETS
        for word in (f" {each.lower()} " for each in words(text))
        for length in (3, 4, 5)
        for start in range(len(word) - length + 1)
    )


def spelling_features(text: str, rarity: Array) -> tuple[list[int], Array]:
    """The text's buckets, and their TF-IDF values at unit length."""
    runs = letter_runs(text)
    values = (1 + np.log(list(runs.values()))) * rarity[list(runs)]
    return list(runs), (values / (np.linalg.norm(values) or 1)).astype(np.float32)


def terms(text: str) -> list[str]:
    """Returns the distinct stems and pairs of stems, which keep wording that an embedding blurs."""
    stems = [stem(word) for word in words(text)]
    return sorted({*stems, *(" ".join(pair) for pair in pairwise(stems))})


def term_features(text: str, vocabulary: Mapping[str, int]) -> tuple[list[int], float]:
    """Returns the rows of the text's known terms, and the value that makes them a unit vector."""
    rows = [vocabulary[term] for term in terms(text) if term in vocabulary]
    return rows, max(len(rows), 1) ** -0.5


def _mean(networks: Sequence[Network], tokens: Vectors) -> Scores:
    mean: Scores = np.mean([each.log_odds(tokens) for each in networks], axis=0, dtype=np.float64)
    return mean
