"""The signals that set one group of people apart from the others."""

from collections.abc import Sequence

import numpy as np

from sync_hermes.api.team_views import SideSignal
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.teams.views.record import Array, TeamRecord
from sync_hermes.teams.views.statistics import FEWEST_TO_HIDE_ONE, SIGNIFICANCE

_SHUFFLES = 999
_MOST_PEOPLE = 1_000


def cited_by_each(record: TeamRecord, selection: Array) -> Array:
    """Counts citations in the selected scenarios, with a row per person and a column per signal."""
    people, _, signals = record.reasons[selection[record.reasons[:, 1]]].T
    cited = np.zeros((len(record.ids), len(NAMES)))
    np.add.at(cited, (people, signals), 1)
    return cited


def signals_apart(
    cited: Array, side_of: Array, sides: Sequence[str], here: bool
) -> list[SideSignal]:
    """Returns the signals that one side cites more than the others, by a permutation test.

    `side_of` has each person's side, or -1. Each person counts once, however much they wrote. A
    signal must beat the strongest signal of any side in 95% of shuffles.
    """
    people = np.flatnonzero((side_of >= 0) & cited.any(axis=1))[:_MOST_PEOPLE]
    on_side = side_of[people] == np.arange(len(sides))[:, None]
    citing, sizes = on_side * 1 @ (cited[people] > 0), on_side.sum(axis=1)
    if not (citing >= FEWEST_TO_HIDE_ONE).any() or np.count_nonzero(sizes) < 2:
        return []
    shares = cited[people] / cited[people].sum(axis=1, keepdims=True)
    scaled = (shares - shares.mean(axis=0)) / shares.std(axis=0).clip(1e-9)
    scaled *= citing.sum(axis=0) >= FEWEST_TO_HIDE_ONE
    weights = on_side / np.sqrt(sizes * (1 - sizes / len(people))).clip(1e-9)[:, None]
    weights *= (sizes >= FEWEST_TO_HIDE_ONE)[:, None]
    seen = weights @ scaled
    orders = np.random.default_rng(0).permuted(
        np.tile(np.arange(len(people)), (_SHUFFLES, 1)), axis=1
    )
    by_luck = np.max([(side[orders] @ scaled).max(axis=1) for side in weights], axis=0)
    luck = (1 + (by_luck >= seen[:, :, None] - 1e-9).sum(axis=2)) / (1 + _SHUFFLES)
    found = np.argwhere((luck <= SIGNIFICANCE) & (citing >= FEWEST_TO_HIDE_ONE)).tolist()
    return [
        SideSignal(
            side=sides[side],
            signal=NAMES[signal],
            people=citing[side, signal],
            out_of=sizes[side],
            others=citing[:, signal].sum() - citing[side, signal],
            others_out_of=len(people) - sizes[side],
            here=here,
        )
        for side, signal in sorted(found, key=lambda one: -seen[one[0], one[1]])
    ]
