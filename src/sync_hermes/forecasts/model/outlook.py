"""What the team's other scenarios say of a ballot, whoever is asked."""

from collections.abc import Sequence

import numpy as np

from sync_hermes.forecasts.model.appeal import appeal_of
from sync_hermes.forecasts.model.ballots import Ballot, Floats, Indices, Option
from sync_hermes.forecasts.model.memory import Memory, Past, meanings_of

PRIOR_VOTES = 3  # What an expectation counts for, beside a scenario's real votes.

_HALF_RELIABLE_AT = 8  # Votes. Past that, more of them say little more about other scenarios.
_LEAST_OF_BASE = 0.3
_WORDED_COLUMNS = 150
_WORDING_NOISE = 1.0


def sums_by(groups: Indices, values: Floats) -> Floats:
    """For each place, the sum of `values` over its group."""
    return np.bincount(groups, values)[groups].astype(float)


class Outlook:
    """Leaves the ballot's own scenario out, so that a recorded vote can be forecast fairly."""

    def __init__(self, memory: Memory, ballot: Ballot, options: Sequence[Option]) -> None:
        self._ballot = ballot
        self.options = options
        self.number = memory.number_of(ballot)
        self.columns = columns = memory.columns
        self.alike = memory.alike(ballot)
        self._labels = labels = memory.labels_of(options)
        self.same_label = (columns.label == labels[:, None]) * 1.0  # Options by columns.
        self.same_label[:, columns.scenario == self.number] = 0

        self._tallies = tallies = np.array(memory.tallies)
        votes = sums_by(columns.scenario, tallies)
        self._observed, self.reliability, draw = self._draws(tallies)
        self.base: Floats = draw[labels] / draw[labels].sum()
        self.bases = draw[columns.label] / sums_by(columns.scenario, draw[columns.label])
        self.shares = (tallies + PRIOR_VOTES * self.bases) / (votes + PRIOR_VOTES)

        self.bearing = self._bearing()
        shift = self.same_label @ (self.bearing * (self._observed - self.bases))
        expected = np.maximum(self.base + shift, _LEAST_OF_BASE * self.base)
        self.expected: Floats = expected / expected.sum()

    def base_without(self, past: Past) -> Floats:
        """The base rates of everyone else, which know nothing of that person."""
        own = np.bincount(np.array(past.columns, np.intp), minlength=len(self._tallies))
        draw = self._draws(self._tallies - own)[2][self._labels]
        return np.asarray(draw / draw.sum())

    def appeal(self) -> Floats:
        """As far as like scenarios have not shown it already, and roughly in log odds."""
        own = np.array([appeal_of(self._ballot, option) for option in self.options])
        unshown = own - self.same_label @ (self.bearing * self.columns.appeal)
        return np.asarray(unshown / (self.expected + 0.1))

    def team_taste(self) -> Floats:
        columns = np.flatnonzero(self.reliability)
        lean = np.sqrt(self.reliability) * (self._observed - self.bases)
        return self.by_wording(columns, lean[columns])

    def by_wording(self, columns: Indices, surplus: Floats) -> Floats:
        """The surplus of options that read like each of these. Known labels need no such guess."""
        if self.same_label.any(axis=1).all() or not len(columns):
            return np.zeros(len(self.options))
        columns, surplus = columns[-_WORDED_COLUMNS:], surplus[-_WORDED_COLUMNS:]
        # What a scenario's options have in common is its topic, and no reason to take one.
        scenarios = self.columns.scenario[columns]
        together = (scenarios[:, None] == scenarios) * np.float32(1)
        meanings = self.columns.meaning[columns]
        meanings -= together @ meanings / together.sum(axis=1, keepdims=True)
        noise = _WORDING_NOISE * np.eye(len(columns))
        taste = np.linalg.solve(meanings @ meanings.T + noise, surplus) @ meanings
        offered = meanings_of(self.options)
        return np.asarray((offered - offered.mean(axis=0)) @ taste)

    def _draws(self, tallies: Floats) -> tuple[Floats, Floats, Floats]:
        """By column its share and its reliability, and by label how much more often it is taken
        than if all options were taken alike. The last label stands for any unknown one."""
        scenario, label = self.columns.scenario, self.columns.label
        votes = sums_by(scenario, tallies)
        observed = tallies / votes.clip(1)
        reliability = votes / (votes + _HALF_RELIABLE_AT) * (scenario != self.number)
        even = 1 / sums_by(scenario, np.ones_like(tallies))
        taken, offered = (np.bincount(label, reliability * shares) for shares in (observed, even))
        return observed, reliability, np.append((taken + 0.5) / (offered + 0.5), 1)

    def _bearing(self) -> Floats:
        """Each column's weight in a Gaussian process over the scenarios' texts (kriging)."""
        near, to_ballot, to_each_other, closeness = self.alike
        reliability = np.zeros(len(closeness))
        reliability[self.columns.scenario] = self.reliability
        weights = np.zeros(len(closeness))
        noise = np.diag(1 / reliability[near])
        weights[near] = np.linalg.solve(to_each_other + 1 + noise, to_ballot + 1)
        return weights[self.columns.scenario]
