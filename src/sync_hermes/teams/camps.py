"""Groups that take the same sides, where they are beyond chance and hold across scenarios."""

from typing import NamedTuple

import numpy as np

from sync_hermes.teams.agreement import FEWEST_SHARED, MOST_PEOPLE
from sync_hermes.teams.clustering import adjusted_rand, components, k_means, top_variance
from sync_hermes.teams.record import Array, Record

STABLE = 0.4

_MOST_CAMPS = 5
_MOST_SCENARIOS = 200  # Those with the most dissent.
_MOST_OPTIONS = 600
_SMALLEST_SHARE = 0.05
_SHUFFLES = 199
_SPLITS = 8
_AS_STABLE = 0.05  # Within this, more camps say more.


class Camps(NamedTuple):
    of_person: Array  # Numbered by size from 0, and -1 for someone in none.
    stability: float | None  # None where the votes show no more structure than shuffled ones.

    @property
    def number(self) -> int:
        return int(self.of_person.max(initial=-1)) + 1


def find_camps(record: Record, selection: Array) -> Camps:
    """A pass counts as no vote."""
    random = np.random.default_rng(0)
    none = np.full(len(record.ids), -1)
    people, votes, scenario = _sides_taken(record, selection)
    if len(people) < 3 or not _beyond_chance(votes, scenario, random):
        return Camps(none, None)

    counts = range(2, min(_MOST_CAMPS, max(2, len(people) // 2)) + 1)
    stability = np.mean([_held(votes, scenario, counts, random) for _ in range(_SPLITS)], axis=0)
    places = components(_leans(votes, scenario), _MOST_CAMPS)
    found = {}
    for count, held in zip(counts, stability.tolist(), strict=True):
        labels = _grouped(places, count, random)
        sizes = np.bincount(labels, minlength=count)
        if held >= STABLE and sizes.min() >= _SMALLEST_SHARE * len(people):
            found[count] = held, np.argsort(np.argsort(-sizes, kind="stable"))[labels]
    if not found:
        return Camps(none, round(stability.max(), 2))
    best = max(held for held, _ in found.values())
    held, none[people] = found[max(k for k in found if found[k][0] >= best - _AS_STABLE)]
    return Camps(none, round(held, 2))


def _sides_taken(record: Record, selection: Array) -> tuple[Array, Array, Array]:
    """People with enough votes, their marks by option, and each option's scenario from 0."""
    sided = record.tallies * record.is_side * selection[record.scenario_of]
    largest = np.zeros(len(selection))
    np.maximum.at(largest, record.scenario_of, sided)
    dissent = np.bincount(record.scenario_of, sided, len(selection)) - largest
    divided = np.argsort(-dissent, kind="stable")[: min(_MOST_SCENARIOS, np.count_nonzero(dissent))]
    among = sided * np.isin(record.scenario_of, divided)
    options = np.sort(
        np.argsort(-among, kind="stable")[: min(_MOST_OPTIONS, np.count_nonzero(among))]
    )
    taken = np.bincount(
        record.votes[np.isin(record.votes[:, 1], options), 0], minlength=len(record.ids)
    )
    active = np.argsort(-taken, kind="stable")[:MOST_PEOPLE]
    people = np.sort(active[taken[active] >= FEWEST_SHARED])
    scenario = np.unique(record.scenario_of[options], return_inverse=True)[1]
    return people, record.marks(people, options), scenario


def _answered(votes: Array, scenario: Array) -> Array:
    """For each option, who took a side in its scenario."""
    starts = np.flatnonzero(np.diff(scenario, prepend=-1))
    return np.repeat(np.add.reduceat(votes, starts, axis=1), np.diff([*starts, len(scenario)]), 1)


def _leans(votes: Array, scenario: Array) -> Array:
    """Each vote less its option's share, scaled so that voting often puts nobody further out."""
    answered = _answered(votes, scenario)
    leans = votes - answered * (votes.sum(axis=0) / answered.sum(axis=0).clip(1))
    return np.asarray(leans / np.sqrt(votes.sum(axis=1, keepdims=True) + 3), np.float32)


def _beyond_chance(votes: Array, scenario: Array, random: np.random.Generator) -> bool:
    """Whether the first axis explains more than in any shuffle of each scenario's votes."""
    seen = top_variance(_leans(votes, scenario))
    people, options = np.nonzero(votes)
    order = np.argsort(scenario[options], kind="stable")
    people, options = people[order], options[order]
    by_luck = []
    for _ in range(_SHUFFLES):
        shuffled = np.zeros_like(votes)
        shuffled[people, options[np.argsort(scenario[options] + random.random(len(options)))]] = 1
        by_luck.append(top_variance(_leans(shuffled, scenario)))
        if by_luck[-1] >= seen * (1 - 1e-5):
            return False
        if len(by_luck) >= 20 and seen > np.mean(by_luck) + 8 * np.std(by_luck):
            break  # The rest would take seconds in a large team, and come nowhere near.
    return True


def _held(votes: Array, scenario: Array, counts: range, random: np.random.Generator) -> list[float]:
    """For each count of camps, how alike they come out from two random halves of the scenarios."""
    in_first = (random.permutation(scenario.max() + 1) % 2 == 0)[scenario]
    halves = [(votes[:, half], scenario[half]) for half in (in_first, ~in_first)]
    # Someone with a vote or two in a half is placed by luck, whether or not there are camps.
    fewest = np.minimum(*(half.sum(axis=1) for half, _ in halves))
    placed = fewest >= max(1, min(FEWEST_SHARED, np.median(fewest)))
    one, other = (components(_leans(*half), _MOST_CAMPS) for half in halves)
    return [
        adjusted_rand(_grouped(one, count, random)[placed], _grouped(other, count, random)[placed])
        for count in counts
    ]


def _grouped(places: Array, count: int, random: np.random.Generator) -> Array:
    """So many camps lie in one dimension fewer. Further axes would add only noise."""
    return k_means(places[:, : count - 1], count, random)
