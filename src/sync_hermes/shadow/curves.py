"""A team's scores by confidence and over time, in parts too large to show any one choice."""

from datetime import UTC, datetime, time
from itertools import pairwise
from math import ceil

import numpy as np

from sync_hermes.api.shadow import CalibrationBin, Condition, TrendPoint
from sync_hermes.forecasts.model.scoring import FEWEST_CHOICES
from sync_hermes.shadow.scored import Outcomes, Scored

_BINS = 10
_MOST_STRETCHES = 12


def calibration_of(outcomes: Outcomes) -> list[CalibrationBin]:
    """A small bin is joined to the next. If it were left out, the totals would give it away."""
    hits, confidences = outcomes.hits[outcomes.predicted], outcomes.confidences[outcomes.predicted]
    tenths = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    bins, start = [], 0
    for end in range(1, _BINS + 1):
        inside, left = (tenths >= start) & (tenths < end), np.count_nonzero(tenths >= end)
        if inside.sum() >= FEWEST_CHOICES and not 0 < left < FEWEST_CHOICES:
            confidence, accuracy = (round(one[inside].mean(), 4) for one in (confidences, hits))
            bins.append(CalibrationBin(confidence=confidence, accuracy=accuracy, n=inside.sum()))
            start = end
    return bins


def trend_of(scored: Scored) -> list[TrendPoint]:
    count = len(scored.times)
    if count < FEWEST_CHOICES:
        return []
    # Ends that moved with every new choice would show old ones, one at a time.
    size = FEWEST_CHOICES * ceil(count / FEWEST_CHOICES / _MOST_STRETCHES)
    starts = list(range(0, count - FEWEST_CHOICES + 1, size))
    shown = {name: _accuracies(outcomes, starts) for name, outcomes in scored.outcomes.items()}
    return [
        TrendPoint(
            until=datetime.combine(scored.times[end - 1], time(23, 59, 59), UTC),
            n=end - start,
            accuracy={name: shown[name][at] for name in Condition if at in shown[name]},
        )
        for at, (start, end) in enumerate(pairwise([*starts, count]))
    ]


def _accuracies(outcomes: Outcomes, starts: list[int]) -> dict[int, float]:
    """By stretch, for those in which the condition predicted enough."""
    counts, hits = (np.add.reduceat(one, starts) for one in (outcomes.predicted, outcomes.hits))
    shown = np.flatnonzero(counts >= FEWEST_CHOICES).tolist()
    # The whole less all that is shown would give the rest away, so the least is held back.
    if shown and 0 < counts.sum() - counts[shown].sum() < FEWEST_CHOICES:
        shown.remove(min(shown, key=counts.__getitem__))
    return {at: round(hits[at] / counts[at], 4) for at in shown}
