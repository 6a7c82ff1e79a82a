"""One person's twelve signals, from their reasons and their picks."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.signals.catalog import NAMES, SIGNALS, Signal
from sync_hermes.signals.changes import Shift, find_shifts
from sync_hermes.signals.confidence import confidence
from sync_hermes.signals.expectation import Teammates, as_rows, as_vector, shown_in
from sync_hermes.signals.history import Pick, Reason, distinct
from sync_hermes.signals.hypotheticals import Observed, weight_beside
from sync_hermes.signals.recency import recency
from sync_hermes.signals.statistics import Floats, chance_of_any_as_rare, estimate_lean

MIN_REASONS = 3

# An option can be picked for reasons that have nothing to do with its wording.
_PICK_WEIGHT = 0.25
# One person in twenty at most gets any trait by chance, over all the signals.
_SIGNIFICANCE = 0.05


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


class Measurement(NamedTuple):
    reasons: list[Reason]  # The distinct ones, in history order.
    signals: list[Measured]  # Strongest first.
    shifts: list[Shift]
    confidence: float
    answer_weight: float  # Of one answer in the interview.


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
    said_expected = as_rows([teams[r.setting.team_id].expected_in_reason(r) for r in reasons])
    telling = [pick for pick in picks if any(pick.setting.stances.values())]
    took = as_rows([as_vector(pick.setting.stances.get(pick.choice, ())) for pick in telling])
    took_expected = as_rows([teams[p.setting.team_id].expected_in_pick(p) for p in telling])
    offered = (took_expected > 0) & (took_expected < 1)
    said_weights, took_weights = np.split(recency([*reasons, *telling], picks), [len(reasons)])
    is_disputed = as_vector(disputed) > 0

    real = Observed(np.vstack([said, took]), np.vstack([said_expected, took_expected]))
    weights = np.concatenate([said_weights, _PICK_WEIGHT * took_weights])
    score, low, high = lean = _lean(real, weights)
    shifts = [s for s in find_shifts(reasons, with_repeats, teams) if s.signal not in disputed]
    established = _beyond_chance(said, said_expected, (low > 0) & ~is_disputed)
    for shift in shifts:
        if not shift.rose:  # It then has to hold on the later reasons alone.
            later = [r.dated and r.decided_at.date() >= shift.since for r in reasons]
            column = NAMES.index(shift.signal)
            holds = _beyond_chance(said[later], said_expected[later], established)
            established[column] = holds[column]

    answer_weight = weight_beside(len(reasons) + _PICK_WEIGHT * len(telling))
    if hypothetical:
        both = Observed(*map(np.vstack, zip(real, hypothetical, strict=True)))
        weights = np.append(weights, [answer_weight] * len(hypothetical.shown))
        # What real decisions establish, the interview has no say in.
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
    """On plain counts, for which the test is exact. Recency has its say through the interval."""
    counts = said.sum(axis=0).astype(int)
    candidates: NDArray[np.bool_] = among & (counts >= MIN_REASONS)
    if candidates.any():
        candidates &= chance_of_any_as_rare(counts, expected, MIN_REASONS) < _SIGNIFICANCE
    return candidates
