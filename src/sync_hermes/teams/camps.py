"""Groups that take the same sides, where they are beyond chance and hold across scenarios."""

from typing import NamedTuple

import numpy as np

from sync_hermes.choices.replies import Reply, reply_of
from sync_hermes.teams.agreement import FEWEST_SHARED, MOST_PEOPLE
from sync_hermes.teams.clustering import Answers, adjusted_rand, latent_classes, top_variance
from sync_hermes.teams.record import Array, Record

# Halves so alike each misplace about one in eight, and all scenarios together about one in 20.
STABLE = 0.3

_MOST_CAMPS = 5
_MOST_SCENARIOS = 200  # Those with the most dissent.
_MOST_OPTIONS = 600
_SMALLEST_SHARE = 0.05
_SHUFFLES = 399
_AS_STRONG = 2  # So many shuffles may do as well: 0.75% of random teams pass.
_SPLITS = 8
_FOR_ONE_MORE = 3  # The log evidence that a further camp needs: odds of 20 to 1.
_AS_STABLE = 0.75  # With this share of the best stability, more camps say more.
_BLOCS = 0.45  # The share of all variance from which saying yes or no is a side, and no habit.


class Camps(NamedTuple):
    of_person: Array  # Numbered by size from 0, and -1 for someone in none.
    stability: float | None  # None where the votes show no more structure than shuffled ones.

    @property
    def number(self) -> int:
        return int(self.of_person.max(initial=-1)) + 1


def find_camps(record: Record, selection: Array) -> Camps:
    """A pass counts as no vote."""
    random = np.random.default_rng(0)
    of_person = np.full(len(record.ids), -1)
    people, answers, is_yes = sides_taken(record, selection)
    if len(people) < 3 or not _beyond_chance(answers, is_yes, random):
        return Camps(of_person, None)

    groupings = _groupings(answers, random)
    held = {
        count: float(np.mean([_held(answers, count, random) for _ in range(_SPLITS)]))
        for count in groupings
    }
    best = max(held.values(), default=0.0)
    if best < STABLE:
        return Camps(of_person, round(best, 2))
    count = max(count for count in held if held[count] >= max(STABLE, _AS_STABLE * best))
    by_size = np.argsort(np.argsort(-np.bincount(groupings[count]), kind="stable"))
    of_person[people] = by_size[groupings[count]]
    return Camps(of_person, round(held[count], 2))


def sides_taken(record: Record, selection: Array) -> tuple[Array, Answers, Array]:
    """People with enough votes, those votes, and which of their options say yes."""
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
    is_yes = np.array([reply_of(record.options[at]) is Reply.ASSENT for at in options], bool)
    marks = record.marks(people, options)
    same_scenario = (scenario[:, None] == scenario).astype(np.float32)
    return people, Answers(marks, marks @ same_scenario, scenario), is_yes


def _beyond_chance(answers: Answers, is_yes: Array, random: np.random.Generator) -> bool:
    """Whether the first axis explains more than it does with each scenario's votes shuffled."""
    scenario, shares = answers.scenario, answers.shares
    # How each option's share moves with the log odds of a yes, so most where the team is torn.
    pull = shares * (is_yes - np.bincount(scenario, shares * is_yes)[scenario]).astype(np.float32)
    seen = _structure(answers, pull)
    people, options = np.nonzero(answers.marks)
    order = np.argsort(scenario[options], kind="stable")
    people, options = people[order], options[order]
    by_luck, as_strong = [], 0
    for _ in range(_SHUFFLES):
        marks = np.zeros_like(answers.marks)
        marks[people, options[np.argsort(scenario[options] + random.random(len(options)))]] = 1
        by_luck.append(_structure(answers._replace(marks=marks), pull))
        as_strong += by_luck[-1] >= seen * (1 - 1e-5)
        if as_strong > _AS_STRONG:
            return False
        if len(by_luck) == 20 and seen > np.mean(by_luck) + 8 * np.std(by_luck):
            break  # The rest would take seconds in a large team, and come nowhere near.
    return True


def _structure(answers: Answers, pull: Array) -> float:
    """Without each person's readiness to say yes to anything: the agreeable are not a camp."""
    leans = answers.leans
    habits = leans @ pull / (answers.answered @ pull**2).clip(1e-9)
    by_habit = answers.answered * np.outer(habits, pull)
    # Unless a yes bloc faces a no bloc. Among a few people, habits come closer to that by luck.
    blocs = (by_habit**2).sum() >= (_BLOCS + 1 / len(leans)) * (leans**2).sum()
    return top_variance(leans if blocs else leans - by_habit)


def _groupings(answers: Answers, random: np.random.Generator) -> dict[int, Array]:
    """Each person's camp, by count of camps: up to the likeliest count, and with no tiny camp."""
    people = len(answers.marks)
    counts = range(2, min(_MOST_CAMPS, max(2, people // 2)) + 1)
    fits = {count: latent_classes(answers, count, random) for count in counts}
    likeliest = max(counts, key=lambda count: fits[count].evidence - _FOR_ONE_MORE * count)
    return {
        count: labels
        for count, (labels, _) in fits.items()
        if count <= likeliest
        and np.bincount(labels, minlength=count).min() >= _SMALLEST_SHARE * people
    }


def _held(answers: Answers, count: int, random: np.random.Generator) -> float:
    """How alike so many camps come out from two random halves of the scenarios."""
    in_first = (random.permutation(answers.scenario.max() + 1) % 2 == 0)[answers.scenario]
    halves = [answers.among(in_first), answers.among(~in_first)]
    # Someone with a vote or two in a half is placed by luck, whether or not there are camps.
    fewest = np.minimum(*(half.counts for half in halves))
    placed = fewest >= max(1, min(FEWEST_SHARED, np.median(fewest)))
    one, other = (latent_classes(half, count, random).labels[placed] for half in halves)
    return adjusted_rand(one, other)
