"""Scores one person's signals from their reasons and picks, and how reliable the result is."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.people.signals.catalog import NAMES, SIGNALS, Signal
from sync_hermes.people.signals.changes import Shift, find_shifts
from sync_hermes.people.signals.expectation import Teammates, as_rows, as_vector, shown_in
from sync_hermes.people.signals.hypotheticals import Observed, weight_beside
from sync_hermes.people.signals.models import Pick, Reason, distinct
from sync_hermes.people.signals.statistics import (
    Floats,
    chance_of_any_as_rare,
    estimate_lean,
    wilson_interval,
)

MIN_REASONS = 3

# An option can be picked for reasons that have nothing to do with its wording.
_PICK_WEIGHT = 0.25
# At most one person in twenty gets any trait by chance, over all the signals.
_SIGNIFICANCE = 0.05

HALF_LIFE = timedelta(days=365)

_LEADERS = 2  # How many leading signals are used to predict the next reason.


class Measured(NamedTuple):
    signal: Signal
    score: float
    low: float
    high: float
    established: bool
    disputed: bool
    reasons: int
    share: float
    offered: int
    taken: int


def recency(weighed: Sequence[Reason | Pick], picks: Iterable[Pick]) -> Floats:
    """Weighs each item by its age at the person's latest pick, so a stored profile never ages.

    An undated choice has full weight, and does not count as the latest.
    """
    latest = max((pick.decided_at for pick in picks if pick.dated), default=None)
    ages = [(latest - one.decided_at) / HALF_LIFE if latest and one.dated else 0 for one in weighed]
    return np.exp2(-np.array(ages, dtype=np.float64))


def leaders(cited: Floats) -> NDArray[np.bool_]:
    """Marks the two most cited signals in each row, but never one with no citations."""
    rank = np.argsort(np.argsort(-cited, axis=-1, kind="stable"), axis=-1)
    return (rank < _LEADERS) & (cited > 0)


def confidence(shown: Floats, weights: Floats) -> float:
    """Returns a lower bound on the share of future reasons that will cite a leading signal.

    Each reason is tested against the two leaders of the reasons before it, so none helps to predict
    itself. The bound is the low end of a 95% interval of the hit rate.
    """
    if not len(shown):
        return 0.0
    cited = np.cumsum(shown * weights[:, None], axis=0)
    hits = (leaders(cited[:-1]) * shown[1:]).any(axis=1)
    # Kish's effective sample size, reduced further if even the newest reason is old.
    effective = weights.max() * weights.sum() ** 2 / (weights @ weights)
    low, _ = wilson_interval(effective * (weights[1:] @ hits) / weights.sum(), effective)
    return round(float(low), 2)


class Measurement(NamedTuple):
    reasons: list[Reason]  # Without repeats, oldest first.
    signals: list[Measured]  # Strongest first.
    shifts: list[Shift]
    confidence: float
    answer_weight: float  # The weight of one interview answer.


def measure(
    with_repeats: Sequence[Reason],
    picks: Sequence[Pick],
    teams: Mapping[int, Teammates],
    disputed: Collection[str] = (),
    hypothetical: Observed | None = None,
) -> Measurement:
    """Picks and the interview move a score, but only real reasons can establish a signal."""
    reasons = distinct(with_repeats)
    said = shown_in(reasons)
    said_expected = as_rows([teams[r.scenario_info.team_id].expected_in_reason(r) for r in reasons])
    telling = [pick for pick in picks if any(pick.scenario_info.stances.values())]
    took = as_rows([as_vector(pick.scenario_info.stances.get(pick.choice, ())) for pick in telling])
    took_expected = as_rows([teams[p.scenario_info.team_id].expected_in_pick(p) for p in telling])
    offered = (took_expected > 0) & (took_expected < 1)
    said_weights, took_weights = np.split(recency([*reasons, *telling], picks), [len(reasons)])
    is_disputed = as_vector(disputed) > 0

    real = Observed(np.vstack([said, took]), np.vstack([said_expected, took_expected]))
    weights = np.concatenate([said_weights, _PICK_WEIGHT * took_weights])
    score, low, high = lean = _lean(real, weights)
    shifts = [s for s in find_shifts(reasons, with_repeats, teams) if s.signal not in disputed]
    established = _beyond_chance(said, said_expected, (low > 0) & ~is_disputed)
    for shift in shifts:
        if not shift.rose:  # A declining signal must also pass on the later reasons alone.
            later = [r.dated and r.decided_at.date() >= shift.since for r in reasons]
            column = NAMES.index(shift.signal)
            holds = _beyond_chance(said[later], said_expected[later], established)
            established[column] = holds[column]

    answer_weight = weight_beside(len(reasons) + _PICK_WEIGHT * len(telling))
    if hypothetical:
        both = Observed(*map(np.vstack, zip(real, hypothetical, strict=True)))
        weights = np.append(weights, [answer_weight] * len(hypothetical.shown))
        # The interview does not affect a signal that real decisions establish.
        score, low, high = np.where(established, lean, _lean(both, weights))

    columns = (
        score,
        low,
        high,
        established,
        is_disputed,
        said.sum(axis=0).astype(int),
        np.round(said_weights @ said / (said_weights.sum() or 1), 3),
        offered.sum(axis=0),
        (took * offered).sum(axis=0).astype(int),
    )
    signals = [Measured(*row) for row in zip(SIGNALS, *(c.tolist() for c in columns), strict=True)]
    signals.sort(key=lambda one: (-one.score, -one.reasons))
    floor = confidence(said * ~is_disputed, said_weights)
    return Measurement(reasons, signals, shifts, floor, answer_weight)


def _lean(observed: Observed, weights: Floats) -> Floats:
    lean: Floats = np.round(estimate_lean(*observed, weights), 3) + 0.0
    return lean


def _beyond_chance(said: Floats, expected: Floats, among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tests unweighted counts, for which the test is exact. Recency affects only the interval."""
    counts = said.sum(axis=0).astype(int)
    candidates: NDArray[np.bool_] = among & (counts >= MIN_REASONS)
    if candidates.any():
        candidates &= chance_of_any_as_rare(counts, expected, MIN_REASONS) < _SIGNIFICANCE
    return candidates
