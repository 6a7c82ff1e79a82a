"""One person's twelve signals, from their reasons and their picks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.signals.catalog import SIGNALS, Signal
from sync_hermes.signals.expectation import Teammates, Vector, as_vector
from sync_hermes.signals.history import Pick, Reason
from sync_hermes.signals.statistics import Floats, chance_of_at_least, estimate_lean

MIN_REASONS = 3

# An option can be picked for reasons that have nothing to do with its wording.
_PICK_WEIGHT = 0.25
# One person in twenty at most gets any trait by chance, over all the signals.
_SIGNIFICANCE = 0.05 / len(SIGNALS)


class Measured(NamedTuple):
    signal: Signal
    score: float
    low: float
    high: float
    established: bool
    reasons: int
    offered: int
    taken: int


def measure(
    reasons: Sequence[Reason], picks: Sequence[Pick], teams: Mapping[int, Teammates]
) -> list[Measured]:
    """Strongest first. Picks move a score, but only reasons can establish a signal."""
    said = _rows([as_vector(reason.quotes) for reason in reasons])
    said_expected = _rows([teams[r.setting.team_id].expected_in_reason(r) for r in reasons])
    telling = [pick for pick in picks if any(pick.setting.stances.values())]
    took = _rows([as_vector(pick.setting.stances.get(pick.choice, ())) for pick in telling])
    took_expected = _rows([teams[p.setting.team_id].expected_in_pick(p) for p in telling])
    offered = (took_expected > 0) & (took_expected < 1)

    lean = estimate_lean(
        np.vstack([said, took]),
        np.vstack([said_expected, took_expected]),
        np.array([1.0] * len(said) + [_PICK_WEIGHT] * len(took)),
    )
    measured = []
    for column, signal in enumerate(SIGNALS):
        count = int(said[:, column].sum())
        score, low, high = (round(float(bound[column]), 3) + 0.0 for bound in lean)
        established = (
            count >= MIN_REASONS
            and low > 0
            and chance_of_at_least(count, said_expected[:, column]) < _SIGNIFICANCE
        )
        chances = offered[:, column]
        taken = int(took[chances, column].sum())
        measured.append(
            Measured(signal, score, low, high, established, count, int(chances.sum()), taken)
        )
    return sorted(measured, key=lambda one: (-one.score, -one.reasons))


def _rows(vectors: list[Vector]) -> Floats:
    return np.array(vectors).reshape(len(vectors), len(SIGNALS))
