"""Whether the writer gives weight to a signal that comes up, or rejects, mocks or only reports it.

MiniLM's own last layers keep a text's subject and lose its attitude: "too risky" and "they say it
is too risky, and they are wrong" come out alike. So this model takes the token vectors from before
those layers, and passes them through copies that were trained to keep the attitude.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import DIMENSIONS, Vectors
from sync_hermes.people.signals.text.models import Array, Network

HEADS = 12


class Layer(NamedTuple):
    """A BERT encoder layer. Each matrix is inputs by outputs."""

    attend: Array  # Queries, keys and values, side by side.
    attend_bias: Array
    merge: Array
    merge_bias: Array
    merge_norm: Array  # A row of scales, and a row of shifts.
    widen: Array
    widen_bias: Array
    narrow: Array
    narrow_bias: Array
    narrow_norm: Array

    def encode(self, tokens: Array) -> Array:
        projected = tokens @ self.attend + self.attend_bias
        queries, keys, values = projected.reshape(len(tokens), 3, HEADS, -1).transpose(1, 2, 0, 3)
        interest = queries @ keys.swapaxes(1, 2) * keys.shape[-1] ** -0.5
        shares = np.exp(interest - interest.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        heard = (shares @ values).swapaxes(0, 1).reshape(tokens.shape)
        tokens = _normalized(tokens + heard @ self.merge + self.merge_bias, self.merge_norm)
        units = gelu(tokens @ self.widen + self.widen_bias)
        return _normalized(tokens + units @ self.narrow + self.narrow_bias, self.narrow_norm)


class VoiceModel(NamedTuple):
    layers: Sequence[Layer]
    verdict: Network

    def log_odds(self, tokens: Vectors) -> Array:
        """Returns the log odds that the writer gives each signal weight, if it is mentioned."""
        encoded = tokens[:, :DIMENSIONS]
        for layer in self.layers:
            encoded = layer.encode(encoded)
        return self.verdict.log_odds(encoded)


def gelu(units: Array) -> Array:
    gated: Array = 0.5 * units * (1 + np.tanh(units * (0.7978846 + 0.0356774 * units * units)))
    return gated


def _normalized(tokens: Array, norm: Array) -> Array:
    centred = tokens - tokens.mean(axis=-1, keepdims=True)
    centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + 1e-5)
    normalized: Array = centred * norm[0] + norm[1]
    return normalized
