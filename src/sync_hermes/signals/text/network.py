"""A small network over a text's token vectors, in which each signal attends to its own words.

A mean over the tokens would drown a short reason in the remarks around it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


class Network(NamedTuple):
    hidden: Array  # Token dimensions by units.
    hidden_bias: Array
    attention: Array  # Units by labels: how much a token has to say about the label.
    vote: Array  # Units by labels: what it says.
    bias: Array

    def log_odds(self, tokens: Array) -> Array:
        """One number for each label."""
        units = np.maximum(tokens @ self.hidden + self.hidden_bias, 0)
        interest = units @ self.attention
        weights = np.exp(interest - interest.max(axis=0))
        pooled: Array = (weights * (units @ self.vote)).sum(axis=0) / weights.sum(axis=0)
        return pooled + self.bias
