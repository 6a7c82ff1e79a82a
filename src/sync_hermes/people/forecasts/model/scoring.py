"""Scores predicted probabilities, and tests whether a difference is beyond chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.api.forecasts import Finding
from sync_hermes.people.forecasts.model.ballots import Floats

FEWEST_CHOICES = 20

_FEWEST_SCENARIOS = 5
_BINS = 10


class Outcome(NamedTuple):
    hit: float  # Options that tie for most likely share the hit, so their order does not matter.
    loss: float
    confidence: float


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    verdict: Finding  # Whether the mean is above 0.


def outcome_of(probabilities: Sequence[float], taken: int) -> Outcome:
    top = max(probabilities)
    hit = (probabilities[taken] == top) / probabilities.count(top)
    return Outcome(hit, -float(np.log(probabilities[taken])), top)


def calibration_error(hits: Floats, confidences: Floats) -> float:
    """Returns the mean gap between the top option's probability and how often it was chosen."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, hits - confidences)).sum() / len(hits))


def estimate(values: Floats, scenarios: Sequence[int]) -> Estimate:
    """Returns the mean with a 95% interval, allowing for correlated votes within a scenario."""
    _, scenario = np.unique(scenarios, return_inverse=True)
    count, mean = scenario.max() + 1, float(values.mean())
    spread = max(np.sum(np.bincount(scenario, values - mean) ** 2), np.sum((values - mean) ** 2))
    freedom = max(count - 1, 1)
    students_t = 1.96 + 2.4 / freedom + 3 / freedom**2  # Within 1% from four degrees of freedom.
    # Add 1 to the variance, so that a short run of equal values does not look certain.
    margin = students_t * float(np.sqrt(spread * count / freedom + 1)) / len(values)
    if len(values) < FEWEST_CHOICES or count < _FEWEST_SCENARIOS:
        verdict = Finding.TOO_FEW
    else:
        verdict = Finding.BETTER if mean > margin else Finding.NO_BETTER
    return Estimate(mean, mean - margin, mean + margin, verdict)
