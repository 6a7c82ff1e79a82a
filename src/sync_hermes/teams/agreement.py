"""How often two people agree, against how often any two teammates would in their place."""

from typing import NamedTuple

import numpy as np

from sync_hermes.signals.statistics import wilson_bounds
from sync_hermes.teams.record import Array, Record

FEWEST_SHARED = 5
MOST_PEOPLE = 5_000  # The most active.
MOST_SCENARIOS = 2_000  # The latest.

_USUAL_PAIRS = 3  # What the usual agreement counts for, beside the pairs of a scenario's voters.


class Pairs(NamedTuple):
    """A place in each array for each pair."""

    one: Array
    other: Array
    shared: Array
    agreed: Array
    expected: Array

    def at(self, places: Array) -> "Pairs":
        return Pairs(*(array[places] for array in self))

    @property
    def chance(self) -> Array:
        return np.asarray(self.expected / self.shared).clip(0.01, 0.99)

    def alignment(self) -> Array:
        """Three rows: the estimate, and its bounds. Above chance, it is Cohen's kappa."""
        rates = np.array([self.agreed / self.shared, *wilson_bounds(self.agreed, self.shared)])
        chance = self.chance
        return np.asarray((rates - chance) / np.where(rates > chance, 1 - chance, chance))


class Agreement:
    """Among those who may be named, and the viewer."""

    def __init__(self, record: Record, selection: Array, viewer: int | None = None) -> None:
        choices = record.choices_in(selection) * record.is_named
        if viewer is not None:
            choices[viewer] = len(selection) + FEWEST_SHARED
        active = np.argsort(-choices, kind="stable")[:MOST_PEOPLE]
        self.people = np.sort(active[choices[active] >= FEWEST_SHARED])
        scenarios = np.flatnonzero(selection)[-MOST_SCENARIOS:]
        tallies, scenario_of = record.tallies, record.scenario_of
        agreeable = np.flatnonzero(np.isin(scenario_of, scenarios) & (tallies > 1))

        # A pair's chance in a scenario is the share of agreeing pairs among its other voters. It is
        # linear in the pair's own two votes, so its sum over scenarios is a product of matrices.
        votes = np.bincount(scenario_of, tallies, len(selection))
        agreeing = np.bincount(scenario_of, tallies * (tallies - 1) / 2, len(selection))
        weight = 1 / ((votes - 2) * (votes - 3) / 2 + _USUAL_PAIRS)
        half_of_all = (agreeing + _USUAL_PAIRS * record.usual_agreement) / 2
        own_part = (half_of_all[scenario_of] - (tallies - 1)) * weight[scenario_of]
        self._answered = record.by_scenario(self.people, scenarios, np.ones(len(tallies)))
        self._own_parts = record.by_scenario(self.people, scenarios, own_part)
        self._taken = record.marks(self.people, agreeable)
        self._weights = weight[scenario_of[agreeable]].astype(np.float32)

    def pairs_of(self, rows: slice, *, each_once: bool) -> Pairs:
        """Those of `people[rows]` with enough in common."""
        answered, taken = self._answered[rows], self._taken[rows]
        shared = answered @ self._answered.T
        own, others = np.arange(len(self.people))[rows, None], np.arange(len(self.people))
        counted = (shared >= FEWEST_SHARED) & (own < others if each_once else own != others)
        expected = (
            self._own_parts[rows] @ self._answered.T
            + answered @ self._own_parts.T
            + (taken * self._weights) @ self._taken.T
        )
        one, other = np.nonzero(counted)
        counts = (
            table[counted].astype(float) for table in (shared, taken @ self._taken.T, expected)
        )
        return Pairs(self.people[rows][one], self.people[other], *counts)


def pairs_with(record: Record, selection: Array, person: int) -> Pairs:
    agreement = Agreement(record, selection, viewer=person)
    row = int(np.searchsorted(agreement.people, person))
    return agreement.pairs_of(slice(row, row + 1), each_once=False)
