"""Turns features into probabilities with a conditional logit, whose weights have a prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.people.forecasts.model.ballots import Floats
from sync_hermes.people.forecasts.model.features import FEATURES, Source

# People make mistakes and change, so this share of each forecast is spread over all options.
_SMOOTHING = 0.01


class Case(NamedTuple):
    table: Floats  # Options by features.
    taken: int


class Prior(NamedTuple):
    weights: Floats
    deviations: Floats


def prior_of(*sources: Source) -> Prior:
    """Returns a prior that fixes the weights of features from all other sources at 0."""
    used = np.array([feature.source in sources for feature in FEATURES])
    return Prior(
        used * [feature.weight for feature in FEATURES],
        used * [feature.deviation for feature in FEATURES],
    )


def probabilities(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max())
    shares: Floats = (1 - _SMOOTHING) * odds / odds.sum() + _SMOOTHING / len(odds)
    return shares


def fit_weights(cases: Sequence[Case], prior: Prior) -> Floats:
    """The mode of the posterior, by Newton's method."""
    if not cases:
        return prior.weights
    table = np.concatenate([case.table for case in cases])
    sizes = np.array([len(case.table) for case in cases])
    starts, case_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(cases)), sizes)
    # Rescale by the standard deviations, so that the prior is a standard normal.
    offset, scaled = table @ prior.weights, table * prior.deviations
    seen = scaled[starts + [case.taken for case in cases]].sum(axis=0)
    shift = np.zeros(len(prior.weights))
    for _ in range(30):
        log_odds = offset + scaled @ shift
        odds = np.exp(log_odds - np.maximum.reduceat(log_odds, starts)[case_of])
        weighted = scaled * (odds / np.add.reduceat(odds, starts)[case_of])[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = scaled.T @ weighted - means.T @ means + np.eye(len(shift))
        step = np.linalg.solve(curvature, seen - means.sum(axis=0) - shift)
        # A full Newton step can overshoot and oscillate.
        shift += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return prior.weights + shift * prior.deviations
