"""Detects whether a person cites a signal more, or less, than they did earlier.

It tracks the gap between the person and their teammates on each scenario, so a new topic that moves
everyone is not a change. The widest step in that gap, over all signals and all dates, is compared
with the widest in the same reasons shuffled. That one comparison corrects for both searches
(Westfall and Young's maximum statistic).
"""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import Teammates, as_rows, shown_in
from sync_hermes.people.signals.models import Reason
from sync_hermes.people.signals.statistics import Floats

_LEAST_REASONS = 5  # The minimum on each side of a step, and the minimum that show the signal.
_LEAST_SHARE = 0.1  # The minimum share of the reasons on each side of a step.
_LEAST_STEP = 2.5  # In standard errors. A smaller step is not worth the permutation test.
_LEAST_OWN_STEP = 2.0
_MOST_FROM_TOPIC = 0.5  # The largest share of the person's step that teammates may show too.
_ROUNDS, _SHUFFLES = 10, 100
_MOST_AS_WIDE = 49  # How many shuffles may match the step. With the true order, that is 5%.


class Shift(NamedTuple):
    signal: str
    rose: bool
    since: date
    earlier: tuple[int, int]  # Reasons that show the signal, and all reasons.
    later: tuple[int, int]


def find_shifts(
    reasons: Sequence[Reason], with_repeats: Sequence[Reason], teams: Mapping[int, Teammates]
) -> list[Shift]:
    """Returns the shifts, clearest first. `reasons` must be distinct, and oldest first."""
    dated = [reason for reason in reasons if reason.dated]
    days = [reason.decided_at.date() for reason in dated]
    side = max(_LEAST_REASONS, int(_LEAST_SHARE * len(dated)))
    splits = np.array([n for n in range(side, len(days) - side + 1) if days[n - 1] < days[n]])
    if not len(splits):
        return []
    shown = shown_in(dated)
    columns = np.flatnonzero(shown.sum(axis=0) >= _LEAST_REASONS)
    others = as_rows(
        [teams[reason.scenario_info.team_id].said_by_others(reason) for reason in dated]
    )
    gaps = _standardized((shown - others)[:, columns])
    steps = _steps(gaps, splits)
    widest = np.abs(steps).max(axis=0)

    shifts = []
    real = np.flatnonzero(_beyond_chance(widest, gaps, splits))
    for at in sorted(real, key=lambda at: -round(widest[at], 6)):
        best = np.abs(steps[:, at]).argmax()
        split, cited = int(splits[best]), shown[:, columns[at]]
        earlier, later = ((int(part.sum()), len(part)) for part in np.split(cited, [split]))
        shift = Shift(NAMES[columns[at]], bool(steps[best, at] > 0), days[split], earlier, later)
        own, theirs = (_rise(values, split) for values in (cited, others[:, columns[at]]))
        # Rule out topic changes: they make the gap noisier on one side, which shuffling misses.
        follows_topic = own * theirs > _MOST_FROM_TOPIC * own**2
        if not follows_topic and _is_own(shift, dated) and _is_own(shift, with_repeats):
            shifts.append(shift)
    return shifts


def _rise(values: Floats, split: int) -> float:
    return float(values[split:].mean() - values[:split].mean())


def _standardized(values: Floats) -> Floats:
    spread = values.std(axis=0)
    standard: Floats = (values - values.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)
    return standard


def _steps(standard: Floats, splits: NDArray[np.int_]) -> Floats:
    """Splits by signals: by how many standard errors the later mean exceeds the earlier."""
    count = standard.shape[-2]
    errors = np.sqrt(splits * (count - splits) / (count - 1))
    steps: Floats = -standard.cumsum(axis=-2)[..., splits - 1, :] / errors[:, None]
    return steps


def _beyond_chance(widest: Floats, gaps: Floats, splits: NDArray[np.int_]) -> NDArray[np.bool_]:
    random = np.random.default_rng(0)  # The same history must give the same profile.
    as_wide = np.zeros(len(widest))
    standing = widest >= _LEAST_STEP
    for _ in range(_ROUNDS):
        if not standing.any():
            break
        orders = random.random((_SHUFFLES, len(gaps))).argsort(axis=1)
        by_luck = np.abs(_steps(gaps[orders], splits)).max(axis=(1, 2))
        as_wide += (by_luck[:, None] >= widest - 1e-9).sum(axis=0)
        standing &= as_wide <= _MOST_AS_WIDE
    return standing


def _is_own(shift: Shift, reasons: Sequence[Reason]) -> bool:
    """Whether the person's own citations shifted. The gap also moves when only teammates change."""
    dated = [reason for reason in reasons if reason.dated]
    split = sum(reason.decided_at.date() < shift.since for reason in dated)
    later_last = sorted(dated, key=lambda reason: reason.decided_at)
    cited = np.array([[shift.signal in reason.quotes] for reason in later_last], dtype=np.float64)
    step = _steps(_standardized(cited), np.array([split])).item()
    return (step if shift.rose else -step) >= _LEAST_OWN_STEP
