"""Counts how often each pair agrees, and how often any two teammates would in those scenarios."""

from typing import NamedTuple

import numpy as np

from sync_hermes.people.editions.batches import divided_to_compare
from sync_hermes.people.signals.statistics import wilson_bounds
from sync_hermes.teams.views.record import Array, TeamRecord

FEWEST_SHARED = 5
MOST_PEOPLE = 5_000  # The most active people are kept.
MOST_SCENARIOS = 2_000  # The latest scenarios are kept.

_USUAL_PAIRS = 3  # The weight of the usual agreement as a prior, in pairs of voters.


class Pairs(NamedTuple):
    """Parallel arrays, with one element for each pair of people."""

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
    """Agreement counts among the people who may be named, and the viewer."""

    def __init__(self, record: TeamRecord, selection: Array, viewer: int | None = None) -> None:
        # Seldom-listed people stay in even when unnamed. Otherwise removing one would reveal the
        # next pair in the list.
        choices = record.choices_in(selection) * (record.is_named | record.is_seldom_listed)
        if viewer is not None:
            choices[viewer] = len(selection) + FEWEST_SHARED
        active = np.argsort(-choices, kind="stable")[:MOST_PEOPLE]
        self.people = np.sort(active[choices[active] >= FEWEST_SHARED])
        self._batches = [
            _Batch(batch, selection, self.people, is_own)
            for batch, is_own in zip(record.batches, record.is_self_recorded, strict=True)
        ]

    def pairs_of(self, rows: slice, *, each_once: bool) -> Pairs:
        """Returns the pairs of `people[rows]` with anyone who shares enough scenarios with them."""
        own, others = np.arange(len(self.people))[rows, None], np.arange(len(self.people))
        tables = np.zeros((3, len(own), len(others)), np.float32)
        for batch in self._batches:
            tables += batch.counts_of(rows)
        counted = (tables[0] > 0) & (own < others if each_once else own != others)
        one, other = np.nonzero(counted)
        counts = (table[counted].astype(float) for table in tables)
        return Pairs(self.people[rows][one], self.people[other], *counts)


class _Batch:
    """Agreement counts within one batch of votes.

    A batch counts for a pair only if they share enough scenarios in it. Otherwise the difference
    between two editions would reveal a vote.
    """

    def __init__(self, record: TeamRecord, selection: Array, people: Array, is_own: bool) -> None:
        has_votes = np.bincount(record.vote_scenarios, minlength=len(selection)) > 0
        scenarios = np.flatnonzero(selection & has_votes)[-MOST_SCENARIOS:]
        tallies, scenario_of = record.tallies, record.scenario_of
        agreeable = np.flatnonzero(np.isin(scenario_of, scenarios) & (tallies > 1))
        # For self-recorded votes, only divided scenarios count toward the minimum. A member could
        # otherwise pad one scenario with unanimous ones, and read off a colleague's vote.
        self._divided = record.is_divided[scenarios] if is_own else None
        voters = len(np.unique(record.votes[:, 0]))
        self._fewest = divided_to_compare(voters) if is_own else FEWEST_SHARED

        # A pair's chance in a scenario is the share of agreeing pairs among its other voters. It is
        # linear in the pair's own two votes, so its sum over scenarios is a product of matrices.
        votes = np.bincount(scenario_of, tallies, len(selection))
        agreeing = np.bincount(scenario_of, tallies * (tallies - 1) / 2, len(selection))
        weight = 1 / ((votes - 2) * (votes - 3) / 2 + _USUAL_PAIRS)
        half_of_all = (agreeing + _USUAL_PAIRS * record.usual_agreement) / 2
        own_part = (half_of_all[scenario_of] - (tallies - 1)) * weight[scenario_of]
        self._answered = record.by_scenario(people, scenarios, np.ones(len(tallies)))
        self._own_parts = record.by_scenario(people, scenarios, own_part)
        self._taken = record.marks(people, agreeable)
        self._weights = weight[scenario_of[agreeable]].astype(np.float32)

    def counts_of(self, rows: slice) -> Array:
        """Returns three tables of `rows` by everyone: scenarios shared, agreed and expected."""
        answered, taken = self._answered[rows], self._taken[rows]
        shared = toward_minimum = answered @ self._answered.T
        if self._divided is not None:
            toward_minimum = (answered * self._divided) @ self._answered.T
        expected = (
            self._own_parts[rows] @ self._answered.T
            + answered @ self._own_parts.T
            + (taken * self._weights) @ self._taken.T
        )
        tables = np.array([shared, taken @ self._taken.T, expected])
        return np.asarray(tables * (toward_minimum >= self._fewest))


def pairs_with(record: TeamRecord, selection: Array, person: int) -> Pairs:
    agreement = Agreement(record, selection, viewer=person)
    row = int(np.searchsorted(agreement.people, person))
    return agreement.pairs_of(slice(row, row + 1), each_once=False)
