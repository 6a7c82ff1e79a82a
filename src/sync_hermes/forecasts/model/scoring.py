"""How good probabilities were, and whether a difference is more than luck."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.api.forecasts import Finding
from sync_hermes.forecasts.model.ballots import Floats

FEWEST_CHOICES = 20

_FEWEST_SCENARIOS = 5
_BINS = 10


class Outcome(NamedTuple):
    hit: float  # Options that tie for likeliest share it, so that their order counts for nothing.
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
    """The mean gap between how sure the likeliest option was said to be, and how often it came."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, hits - confidences)).sum() / len(hits))


def estimate(values: Floats, scenarios: Sequence[int]) -> Estimate:
    """The mean, with a 95% interval that allows for a scenario's votes being of a piece."""
    _, scenario = np.unique(scenarios, return_inverse=True)
    count, mean = scenario.max() + 1, float(values.mean())
    spread = max(np.sum(np.bincount(scenario, values - mean) ** 2), np.sum((values - mean) ** 2))
    freedom = max(count - 1, 1)
    students_t = 1.96 + 2.4 / freedom + 3 / freedom**2  # Within 1% from four degrees of freedom.
    # One made-up case more, so that a short run of equal values does not pass for certainty.
    margin = students_t * float(np.sqrt(spread * count / freedom + 1)) / len(values)
    if len(values) < FEWEST_CHOICES or count < _FEWEST_SCENARIOS:
        verdict = Finding.TOO_FEW
    else:
        verdict = Finding.BETTER if mean > margin else Finding.NO_BETTER
    return Estimate(mean, mean - margin, mean + margin, verdict)
