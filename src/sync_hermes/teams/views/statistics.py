"""Statistics for the views: chance agreement, intervals and significance."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from sync_hermes.people.signals.statistics import wilson_interval
from sync_hermes.teams.views.record import Array

SIGNIFICANCE = 0.05
FEWEST_TO_HIDE_ONE = 3  # The fewest people behind any count that could reveal one of them.

_PRIOR_PAIRS = 20


def usual_agreement(tallies: Sequence[Counter[str]], stated: Sequence[frozenset[str]]) -> Array:
    """Returns, per scenario, how often two votes from different scenarios with its options agree.

    It is high where nine in ten votes are For, and never lower than with even odds.
    """
    alike = defaultdict(list)
    for scenario, options in enumerate(stated):
        alike[options].append(scenario)
    usual = np.zeros(len(tallies))
    for options, group in alike.items():
        together: Counter[str] = Counter()
        agreeing = pairs = 0
        for tally in (tallies[scenario] for scenario in group):
            agreeing += sum(count * together[label] for label, count in tally.items())
            pairs += tally.total() * together.total()
            together.update(tally)
        for scenario in group:
            even = 1 / max(2, len(options or tallies[scenario]))
            usual[scenario] = max(even, (agreeing + _PRIOR_PAIRS * even) / (pairs + _PRIOR_PAIRS))
    return usual


def share_of(count: int, out_of: int) -> tuple[float, float, float]:
    """Returns a share and the bounds of its 95% interval, rounded for a reply."""
    low, high = wilson_interval(count, out_of)
    return round(count / out_of, 4), round(low, 3), round(high, 3)


def chance_of_at_least(count: int, out_of: int, each: float) -> float:
    """The binomial tail. Where chances differ around `each`, the true tail is thinner."""
    if count <= 0 or not 0 < each < 1:
        return float(count <= 0 or each >= 1)
    hits = np.arange(1, out_of + 1)
    steps = np.log((out_of - hits + 1) / hits * each / (1 - each))
    return float(np.exp(out_of * np.log1p(-each) + np.cumsum(steps))[count - 1 :].sum())
