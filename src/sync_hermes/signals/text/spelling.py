"""A linear model over runs of letters, which knows rare words that the embedding does not."""

from collections import Counter
from typing import NamedTuple
from zlib import crc32

import numpy as np

from sync_hermes.signals.text.network import Array
from sync_hermes.signals.text.words import words

BUCKETS = 1 << 15


def letter_runs(text: str) -> Counter[int]:
    """How often each run of three to five letters occurs, by its bucket."""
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


class Spelling(NamedTuple):
    rarity: Array  # One number for each bucket.
    vote: Array  # Buckets by labels.
    bias: Array

    def log_odds(self, text: str) -> Array:
        buckets, values = spelling_features(text, self.rarity)
        return values @ self.vote[buckets] + self.bias
