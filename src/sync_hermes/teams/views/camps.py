"""Finds camps: groups that take the same sides, beyond chance and stably across scenarios."""

from typing import NamedTuple

import numpy as np

from sync_hermes.people.choices.sides import Reply, reply_of
from sync_hermes.teams.views.agreement import FEWEST_SHARED, MOST_PEOPLE
from sync_hermes.teams.views.clustering import Answers, adjusted_rand, latent_classes, top_variance
from sync_hermes.teams.views.record import Array, TeamRecord

# The least adjusted Rand index between camps found in two halves of the scenarios. At this level
# each half misplaces about one person in eight, and all scenarios together about one in 20.
STABLE = 0.3

_MOST_CAMPS = 5
_MOST_SCENARIOS = 200  # The scenarios with the most dissent are kept.
_MOST_OPTIONS = 600
_SMALLEST_SHARE = 0.05
_SHUFFLES = 399
_AS_STRONG = 2  # The most shuffles that may match the real votes. 0.75% of random teams pass.
_SPLITS = 8
_FOR_ONE_MORE = 3  # The log evidence that a further camp needs: odds of 20 to 1.
_AS_STABLE = 0.75  # Prefer more camps if they reach this share of the best stability.
_BLOCS = 0.45  # If habits of saying yes explain this share of the variance, they count as sides.


class Camps(NamedTuple):
    of_person: Array  # Each person's camp, from 0 for the largest, or -1 for none.
    stability: float | None  # None where the votes show no more structure than shuffled ones.

    @property
    def number(self) -> int:
        return int(self.of_person.max(initial=-1)) + 1


def find_camps(record: TeamRecord, selection: Array) -> Camps:
    """Finds the camps in the selected scenarios. A pass counts as no vote."""
    random = np.random.default_rng(0)
    of_person = np.full(len(record.ids), -1)
    people, answers, is_yes = sides_taken(record, selection)
    if len(people) < 3 or not _beyond_chance(answers, is_yes, random):
        return Camps(of_person, None)

    groupings = _groupings(answers, random)
    held = {
        count: float(np.mean([_stability(answers, count, random) for _ in range(_SPLITS)]))
        for count in groupings
    }
    best = max(held.values(), default=0.0)
    if best < STABLE:
        return Camps(of_person, round(best, 2))
    count = max(count for count in held if held[count] >= max(STABLE, _AS_STABLE * best))
    by_size = np.argsort(np.argsort(-np.bincount(groupings[count]), kind="stable"))
    of_person[people] = by_size[groupings[count]]
    return Camps(of_person, round(held[count], 2))


def sides_taken(record: TeamRecord, selection: Array) -> tuple[Array, Answers, Array]:
    """Returns the people with enough votes, their votes, and which of the options mean yes."""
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
    # The slope of each option's share in the log odds of a yes. It is steepest in an even split.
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
            break  # The result is clear, and the other shuffles would take seconds in a large team.
    return True


def _structure(answers: Answers, pull: Array) -> float:
    """Returns the first axis's variance, after removing each person's habit of saying yes.

    People who merely agree with everything are not a camp.
    """
    leans = answers.leans
    habits = leans @ pull / (answers.answered @ pull**2).clip(1e-9)
    by_habit = answers.answered * np.outer(habits, pull)
    # Keep the habits if a yes bloc faces a no bloc. A small team needs a higher threshold.
    blocs = (by_habit**2).sum() >= (_BLOCS + 1 / len(leans)) * (leans**2).sum()
    return top_variance(leans if blocs else leans - by_habit)


def _groupings(answers: Answers, random: np.random.Generator) -> dict[int, Array]:
    """Maps each number of camps, up to the likeliest, to labels. Omits fits with a tiny camp."""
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


def _stability(answers: Answers, count: int, random: np.random.Generator) -> float:
    """Returns how alike `count` camps are when found in two random halves of the scenarios."""
    in_first = (random.permutation(answers.scenario.max() + 1) % 2 == 0)[answers.scenario]
    halves = [answers.among(in_first), answers.among(~in_first)]
    # Someone with a vote or two in a half is placed by luck, whether or not there are camps.
    fewest = np.minimum(*(half.counts for half in halves))
    placed = fewest >= max(1, min(FEWEST_SHARED, np.median(fewest)))
    one, other = (latent_classes(half, count, random).labels[placed] for half in halves)
    return adjusted_rand(one, other)
