"""Picks the dilemma whose answer would say most about a person's leading signal.

A person gives each signal a weight, and takes an option with a chance in proportion to the
exponential of its signal's weight (Luce's choice rule). The weights have a normal prior.
"""

from collections.abc import Collection, Sequence

import numpy as np

from sync_hermes.people.interview.dilemmas import Dilemma
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import as_vector
from sync_hermes.people.signals.hypotheticals import Hypothetical, offered_and_taken
from sync_hermes.people.signals.statistics import Floats

_SPREAD = 1.5  # The prior's standard deviation.
_DRAWS = 1_000


def most_informative(
    left: Sequence[Dilemma], answers: Sequence[Hypothetical], settled: Collection[str], seed: int
) -> Dilemma:
    """Picks the next dilemma. It ignores `settled` signals, so as to find the next strongest."""
    weights = np.random.default_rng(seed).multivariate_normal(*posterior(answers), _DRAWS)
    first = np.where(as_vector(settled), -np.inf, weights).argmax(axis=1)
    on_offer = np.array([[NAMES.index(signal) for signal in one.options] for one in left])
    chances = np.exp(weights)[:, on_offer]  # Draws by dilemmas by options.
    chances /= chances.sum(axis=2, keepdims=True)
    joint = np.tensordot(np.eye(len(NAMES))[first].T, chances, axes=1) / _DRAWS
    independent = joint.sum(axis=0) * joint.sum(axis=2, keepdims=True)
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    mutual_information = (joint * np.log(ratio)).sum(axis=(0, 2))
    return left[int(mutual_information.argmax())]


def posterior(answers: Sequence[Hypothetical]) -> tuple[Floats, Floats]:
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
