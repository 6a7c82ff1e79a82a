"""Fits a `Network` by Adam. The gradients are written out, so that NumPy is all it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sync_hermes.people.signals.text.models import Array, Network

_UNITS = 192
_BATCH = 32
_RATE = 2e-3


@dataclass(frozen=True)
class Settings:
    epochs: int
    dropout: float  # The share of the token vectors' entries to drop.
    decay: float


def fit_network(texts: Sequence[Array], targets: Array, settings: Settings, seed: int) -> Network:
    """`texts` holds token vectors. `targets` is texts by labels."""
    random = np.random.default_rng(seed)
    network = _initial(texts[0].shape[1], _UNITS, targets, random)
    means, squares = ([np.zeros_like(array) for array in network] for _ in range(2))
    # Drawing a new mask for each token would take longer than the arithmetic.
    kept = random.random((1 << 14, texts[0].shape[1])) >= settings.dropout
    masks = (kept / (1 - settings.dropout)).astype(np.float32)
    order = np.concatenate([random.permutation(len(texts)) for _ in range(settings.epochs)])
    batches = np.array_split(order, len(order) // _BATCH)
    for step, batch in enumerate(batches, 1):
        lengths = np.array([len(texts[row]) for row in batch])
        tokens = np.concatenate([texts[row] for row in batch], dtype=np.float32)
        offset = random.integers(len(masks) - len(tokens))
        tokens *= masks[offset : offset + len(tokens)]
        gradients = _gradients(network, tokens, lengths, targets[batch])
        rate = _RATE * min(step / 50, 1 - step / len(batches))
        for array, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
            if array.ndim > 1:
                array *= 1 - rate * settings.decay
    return network


def _initial(dimensions: int, units: int, targets: Array, random: np.random.Generator) -> Network:
    def drawn(*shape: int) -> Array:
        return random.normal(0, 0.03, shape).astype(np.float32)

    shares = targets.mean(axis=0).clip(0.01, 0.99)
    return Network(
        hidden=drawn(dimensions, units),
        hidden_bias=np.zeros(units, dtype=np.float32),
        attention=drawn(units, len(shares)),
        vote=drawn(units, len(shares)),
        bias=np.log(shares / (1 - shares)),
    )


def _gradients(network: Network, tokens: Array, lengths: np.ndarray, targets: Array) -> Network:
    """Returns the gradients of the log loss, for texts whose tokens are concatenated."""
    starts = np.cumsum(lengths) - lengths
    text = np.repeat(np.arange(len(lengths)), lengths)
    units = np.maximum(tokens @ network.hidden + network.hidden_bias, 0)
    interest, votes = units @ network.attention, units @ network.vote
    shares = np.exp(np.maximum(interest - np.maximum.reduceat(interest, starts)[text], -30))
    shares /= np.add.reduceat(shares, starts)[text]
    pooled = np.add.reduceat(shares * votes, starts)

    errors = expit((pooled + network.bias).clip(-20, 20)) - targets
    by_vote = errors[text] * shares
    by_interest = by_vote * (votes - pooled[text])
    by_unit = (by_vote @ network.vote.T + by_interest @ network.attention.T) * (units > 0)
    return Network(
        hidden=tokens.T @ by_unit,
        hidden_bias=by_unit.sum(axis=0),
        attention=units.T @ by_interest,
        vote=units.T @ by_vote,
        bias=errors.sum(axis=0),
    )
