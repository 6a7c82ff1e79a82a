"""Clusters people by their answers, and measures how alike two clusterings are."""

from math import lgamma
from typing import NamedTuple

import numpy as np

from sync_hermes.teams.views.record import Array

_STARTS = 5
_ROUNDS = 30
_PRIOR_VOTES = 2  # The weight of the whole team's shares as a prior for each group, in votes.

_log_gamma = np.vectorize(lgamma, otypes=[float])


class Answers(NamedTuple):
    # A row per person, a column per option.
    marks: Array  # 1 for a vote.
    answered: Array  # 1 where they answered the option's scenario.
    # Each option's scenario, in ascending order.
    scenario: Array

    @property
    def shares(self) -> Array:
        return np.asarray(self.marks.sum(axis=0) / self.answered.sum(axis=0).clip(1))

    @property
    def firsts(self) -> Array:
        """The index of each scenario's first option."""
        return np.flatnonzero(np.diff(self.scenario, prepend=-1))

    @property
    def counts(self) -> Array:
        """The number of each person's votes."""
        return np.asarray(self.answered[:, self.firsts].sum(axis=1))

    @property
    def leans(self) -> Array:
        """Each vote minus its option's share, scaled so that frequent voters are not outliers."""
        leans = self.marks - self.answered * self.shares
        return np.asarray(leans / np.sqrt(self.counts[:, None] + 3))

    def among(self, options: Array) -> "Answers":
        return Answers(self.marks[:, options], self.answered[:, options], self.scenario[options])


class Classes(NamedTuple):
    labels: Array
    evidence: float  # A bound on the log marginal likelihood, which penalizes extra groups.


def latent_classes(answers: Answers, groups: int, random: np.random.Generator) -> Classes:
    """Each group has its own odds in each scenario. Fitted by EM, starting from k-means.

    K-means alone cuts a team near its middle, and draws those who vote seldom to the centre.
    """
    # The centres of k groups span k - 1 dimensions. Further axes would add only noise.
    start = _k_means(components(answers.leans, groups - 1), groups, random)
    belongs = np.eye(groups, dtype=np.float32)[start]
    prior = _PRIOR_VOTES * answers.shares
    same_scenario = (answers.scenario[:, None] == answers.scenario).astype(np.float32)
    for _ in range(_ROUNDS):
        votes = belongs.T @ answers.marks + prior
        totals, sizes = votes @ same_scenario, belongs.sum(axis=0) + 1
        scores = answers.marks @ np.log(votes / totals).T + np.log(sizes)
        before, belongs = belongs, np.exp(scores - scores.max(axis=1, keepdims=True))
        belongs /= belongs.sum(axis=1, keepdims=True)
        if np.abs(belongs - before).max() < 0.01:
            break
    firsts = answers.firsts
    of_votes = _log_gamma(votes).sum() - _log_gamma(totals[:, firsts]).sum()
    of_prior = _log_gamma(prior).sum() - _log_gamma((prior @ same_scenario)[firsts]).sum()
    of_sizes = _log_gamma(sizes).sum() - lgamma(sizes.sum()) + lgamma(groups)
    doubt = -(belongs * np.log(belongs.clip(1e-9))).sum()
    return Classes(belongs.argmax(axis=1), of_votes - groups * of_prior + of_sizes + doubt)


def top_variance(table: Array) -> float:
    gram = table @ table.T if len(table) < table.shape[1] else table.T @ table
    return float(np.linalg.eigvalsh(gram)[-1])


def adjusted_rand(one: Array, other: Array) -> float:
    """1 where two groupings are the same, and about 0 where they are unrelated."""

    def pairs(labels: Array) -> float:
        sizes = np.unique(labels, return_counts=True)[1]
        return float((sizes * (sizes - 1)).sum() / 2)

    if len(one) < 3:
        return 0.0
    both, first, second = pairs(one * (other.max() + 1) + other), pairs(one), pairs(other)
    by_luck = first * second / pairs(np.zeros(len(one)))
    room = (first + second) / 2 - by_luck
    return (both - by_luck) / room if room else 0.0


def components(table: Array, count: int) -> Array:
    """Projects each row onto the table's first `count` principal axes."""
    table = table - table.mean(axis=0)
    if len(table) < table.shape[1]:
        variances, places = np.linalg.eigh(table @ table.T)
        return np.asarray(places * np.sqrt(variances.clip(0)))[:, : -count - 1 : -1]
    return np.asarray(table @ np.linalg.eigh(table.T @ table)[1][:, : -count - 1 : -1])


def _k_means(points: Array, groups: int, random: np.random.Generator) -> Array:
    """Returns each point's group, from the best of several k-means++ starts."""
    tried = []
    for _ in range(_STARTS):
        centres = points[[random.integers(len(points))]]
        while len(centres) < groups:
            apart = _distances(points, centres).min(axis=1).clip(0).astype(float) + 1e-9
            centres = np.vstack(
                [centres, points[random.choice(len(points), p=apart / apart.sum())]]
            )
        labels = np.full(len(points), -1)
        for _ in range(_ROUNDS):
            distances = _distances(points, centres)
            if (labels == (labels := distances.argmin(axis=1))).all():
                break
            belongs = np.eye(groups, dtype=points.dtype)[labels]
            centres = belongs.T @ points / belongs.sum(axis=0).clip(1)[:, None]
        tried.append((distances.min(axis=1).sum(), labels))
    return min(tried, key=lambda one: one[0])[1]


def _distances(points: Array, centres: Array) -> Array:
    """Returns the squared distance from each point to each centre."""
    lengths = np.einsum("pd,pd->p", points, points)[:, None]
    return np.asarray(lengths - 2 * points @ centres.T + (centres**2).sum(axis=1))
