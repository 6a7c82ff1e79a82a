"""What the team's other scenarios say of a ballot, whoever is asked."""

from collections.abc import Sequence

import numpy as np

from sync_hermes.forecasts.model.appeal import appeal_of
from sync_hermes.forecasts.model.ballots import Ballot, Floats, Indices, Option
from sync_hermes.forecasts.model.memory import Memory, meanings_of

PRIOR_VOTES = 3  # What an expectation counts for, beside a scenario's real votes.

_HALF_RELIABLE_AT = 8  # Votes. Past that, more of them say little more about other scenarios.
_LEAST_OF_BASE = 0.3
_WORDED_COLUMNS = 150
_WORDING_NOISE = 1.0


class Outlook:
    """Leaves the ballot's own scenario out, so that a recorded vote can be forecast fairly."""

    def __init__(self, memory: Memory, ballot: Ballot, options: Sequence[Option]) -> None:
        self._ballot = ballot
        self.options = options
        self.number = memory.number_of(ballot)
        self.columns = columns = memory.columns
        self.alike = memory.alike(ballot)
        labels = memory.labels_of(options)
        self.same_label = (columns.label == labels[:, None]) * 1.0  # Options by columns.
        self.same_label[:, columns.scenario == self.number] = 0

        tallies = np.array(memory.tallies)
        votes = self.by_scenario(tallies)
        self.reliability = votes / (votes + _HALF_RELIABLE_AT) * (columns.scenario != self.number)
        self._observed = tallies / votes
        # How much more often each label is taken than if all options were taken alike.
        even = 1 / self.by_scenario(np.ones_like(tallies))
        taken, offered = (
            np.bincount(columns.label, self.reliability * shares)
            for shares in (self._observed, even)
        )
        appeal = np.append((taken + 0.5) / (offered + 0.5), 1)  # The last is an unknown label's.
        self.base: Floats = appeal[labels] / appeal[labels].sum()
        self.bases = appeal[columns.label] / self.by_scenario(appeal[columns.label])
        self.shares = (tallies + PRIOR_VOTES * self.bases) / (votes + PRIOR_VOTES)

        self.bearing = self._bearing()
        shift = self.same_label @ (self.bearing * (self._observed - self.bases))
        expected = np.maximum(self.base + shift, _LEAST_OF_BASE * self.base)
        self.expected: Floats = expected / expected.sum()

    def by_scenario(self, values: Floats) -> Floats:
        """For each column, the sum of `values` over its scenario."""
        return np.bincount(self.columns.scenario, values)[self.columns.scenario].astype(float)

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

    def _bearing(self) -> Floats:
        """Each column's weight in a Gaussian process over the scenarios' texts (kriging)."""
        near, to_ballot, to_each_other, closeness = self.alike
        reliability = np.zeros(len(closeness))
        reliability[self.columns.scenario] = self.reliability
        weights = np.zeros(len(closeness))
        noise = np.diag(1 / reliability[near])
        weights[near] = np.linalg.solve(to_each_other + 1 + noise, to_ballot + 1)
        return weights[self.columns.scenario]
