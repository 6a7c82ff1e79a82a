"""From clues to probabilities: a conditional logit, whose weights start from a prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.forecasts.model.ballots import Floats
from sync_hermes.forecasts.model.clues import CLUES, Source

# People slip, and change. So this share of every forecast is spread over all the options.
_SLIP = 0.01


class Case(NamedTuple):
    table: Floats  # Options by clues.
    taken: int


class Prior(NamedTuple):
    weights: Floats
    doubts: Floats


def prior_of(*sources: Source) -> Prior:
    """A clue from another source has no weight, and can gain none."""
    used = np.array([clue.source in sources for clue in CLUES])
    return Prior(used * [clue.weight for clue in CLUES], used * [clue.doubt for clue in CLUES])


def probabilities(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max())
    shares: Floats = (1 - _SLIP) * odds / odds.sum() + _SLIP / len(odds)
    return shares


def fit_weights(cases: Sequence[Case], prior: Prior) -> Floats:
    """The mode of the posterior, by Newton's method."""
    if not cases:
        return prior.weights
    table = np.concatenate([case.table for case in cases])
    sizes = np.array([len(case.table) for case in cases])
    starts, case_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(cases)), sizes)
    # In units of doubt, the prior is a standard normal.
    offset, scaled = table @ prior.weights, table * prior.doubts
    seen = scaled[starts + [case.taken for case in cases]].sum(axis=0)
    shift = np.zeros(len(prior.weights))
    for _ in range(30):
        log_odds = offset + scaled @ shift
        odds = np.exp(log_odds - np.maximum.reduceat(log_odds, starts)[case_of])
        weighted = scaled * (odds / np.add.reduceat(odds, starts)[case_of])[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = scaled.T @ weighted - means.T @ means + np.eye(len(shift))
        step = np.linalg.solve(curvature, seen - means.sum(axis=0) - shift)
        shift += step / max(1, np.abs(step).max())  # A full step can overshoot and swing.
        if np.abs(step).max() < 1e-6:
            break
    return prior.weights + shift * prior.doubts
