"""Picks the dilemma whose answer would say most about which signal comes first for a person.

A person gives each signal a weight, and takes an option with a chance in proportion to the
exponential of its signal's weight (Luce's choice rule). The weights have a normal prior.
"""

from collections.abc import Collection, Sequence

import numpy as np

from sync_hermes.interview.dilemmas import Dilemma
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.expectation import as_vector
from sync_hermes.signals.hypotheticals import Hypothetical, offered_and_taken
from sync_hermes.signals.statistics import Floats

_SPREAD = 1.5  # Of the prior.
_DRAWS = 1_000


def most_telling(
    left: Sequence[Dilemma], answers: Sequence[Hypothetical], settled: Collection[str], seed: int
) -> Dilemma:
    """`settled` signals are out of the running, so that the search goes on to the next."""
    weights = np.random.default_rng(seed).multivariate_normal(*believed(answers), _DRAWS)
    first = np.where(as_vector(settled), -np.inf, weights).argmax(axis=1)
    on_offer = np.array([[NAMES.index(signal) for signal in one.options] for one in left])
    chances = np.exp(weights)[:, on_offer]  # Draws by dilemmas by options.
    chances /= chances.sum(axis=2, keepdims=True)
    joint = np.tensordot(np.eye(len(NAMES))[first].T, chances, axes=1) / _DRAWS
    independent = joint.sum(axis=0) * joint.sum(axis=2, keepdims=True)
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    mutual_information = (joint * np.log(ratio)).sum(axis=(0, 2))
    return left[int(mutual_information.argmax())]


def believed(answers: Sequence[Hypothetical]) -> tuple[Floats, Floats]:
    """The mean and covariance of the person's weights, by the Laplace approximation."""
    offered, taken = offered_and_taken(answers)
    weights, prior = np.zeros(len(NAMES)), np.eye(len(NAMES)) / _SPREAD**2
    for _ in range(50):
        chances = offered * np.exp(weights)
        chances /= chances.sum(axis=1, keepdims=True)
        precision = prior + np.diag(chances.sum(axis=0)) - chances.T @ chances
        step = np.linalg.solve(precision, (taken - chances).sum(axis=0) - prior @ weights)
        weights += np.clip(step, -1, 1)
        if np.abs(step).max() < 1e-5:
            break
    return weights, np.linalg.inv(precision).astype(np.float64)
