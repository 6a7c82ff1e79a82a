"""The two models of signals. Each blends networks with a linear model that errs differently."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.language.embedder import Vectors, pooled
from sync_hermes.signals.text.heads import Heads, Scores
from sync_hermes.signals.text.network import Network
from sync_hermes.signals.text.spelling import Spelling

_GIST_SHARE = 0.2
_SPELLING_SHARE = 0.2


class ReasonModel(NamedTuple):
    """Whether a passage gives each signal as a reason."""

    networks: Sequence[Network]
    gist: Heads  # Reads the whole passage, and so checks a network that seizes on one word.

    def log_odds(self, text: str, tokens: Vectors) -> Scores:
        gist = self.gist.log_odds(text, pooled(tokens))
        return (1 - _GIST_SHARE) * _mean(self.networks, tokens) + _GIST_SHARE * gist


class ValueModel(NamedTuple):
    """Whether an argument draws on each signal, even without saying so."""

    labels: tuple[str, ...]
    networks: Sequence[Network]
    spelling: Spelling

    def log_odds(self, text: str, tokens: Vectors) -> Scores:
        spelling = self.spelling.log_odds(text)
        return (1 - _SPELLING_SHARE) * _mean(self.networks, tokens) + _SPELLING_SHARE * spelling


def _mean(networks: Sequence[Network], tokens: Vectors) -> Scores:
    mean: Scores = np.mean([each.log_odds(tokens) for each in networks], axis=0, dtype=np.float64)
    return mean
