"""The arithmetic of a profile. Rows are observations; columns are signals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_Z_95 = 1.96
_PRIOR_PRECISION = 1.0  # For a log odds ratio: two people in three are within a factor of e.


class Lean(NamedTuple):
    score: Floats
    low: Floats
    high: Floats


def estimate_lean(shown: Floats, expected: Floats, weights: Floats) -> Lean:
    """Estimates the odds ratio by which each signal exceeds its expectation, shrunk towards 1.

    It finds the posterior mode and curvature of the log odds ratio, and returns Yule's Q, from -1
    to 1. An observation that was certain either way has no effect. One with weight w adds w to the
    precision but only w squared to the variance, so weights under 1 make the interval conservative.
    """
    log_odds = np.zeros(shown.shape[1])
    precision = np.full_like(log_odds, _PRIOR_PRECISION)
    for _ in range(50):
        raised = expected * np.exp(log_odds)
        chance = raised / (raised + 1 - expected)
        precision = weights @ (chance * (1 - chance)) + _PRIOR_PRECISION
        step = (weights @ (shown - chance) - _PRIOR_PRECISION * log_odds) / precision
        log_odds += np.clip(step, -0.5, 0.5)  # A full Newton step can overshoot and oscillate.
        if np.abs(step).max() < 1e-5:
            break
    margin = _Z_95 / np.sqrt(precision)
    return Lean(*(np.tanh((log_odds + shift) / 2) for shift in (0, -margin, margin)))


def chances_of_at_least(chances: Floats) -> Floats:
    """Returns in row n the exact chance that n or more of these independent events happen."""
    tails = np.zeros((len(chances) + 1, chances.shape[1]))
    tails[0] = 1
    for chance in chances:
        tails[1:] += chance * (tails[:-1] - tails[1:])
    return tails


def chance_of_any_as_rare(counts: NDArray[np.int_], chances: Floats, least: int) -> Floats:
    """Returns each signal's p-value, corrected for testing all signals with `least` or more.

    This is Bonferroni's bound for counts: each signal adds only a tail probability that it can
    actually reach, which is often far under the level asked for, or zero.
    """
    tails = chances_of_at_least(chances)
    seen = tails[counts, np.arange(len(counts))]
    as_rare = tails[least:] * (tails[least:] <= seen[:, None, None] * (1 + 1e-9))
    return np.where(counts >= least, as_rare.max(axis=1, initial=0).sum(axis=1), 1.0)


def wilson_bounds(count: ArrayLike, out_of: ArrayLike) -> tuple[Floats, Floats]:
    count, out_of = np.asarray(count), np.asarray(out_of)
    centre = count + _Z_95**2 / 2
    margin = _Z_95 * np.sqrt(np.maximum(0, count * (out_of - count)) / out_of + _Z_95**2 / 4)
    low, high = (
        np.clip(end / (out_of + _Z_95**2), 0, 1) for end in (centre - margin, centre + margin)
    )
    return low, high


def wilson_interval(count: float, out_of: float) -> tuple[float, float]:
    low, high = wilson_bounds(count, out_of)
    return float(low), float(high)
