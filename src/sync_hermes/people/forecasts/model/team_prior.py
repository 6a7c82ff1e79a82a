"""Estimates each option's share of a ballot from the team's other scenarios, for any voter."""

from collections.abc import Sequence

import numpy as np

from sync_hermes.people.forecasts.model.appeal import appeal_of
from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Indices, Option
from sync_hermes.people.forecasts.model.vote_index import Past, VoteIndex, meanings_of

PRIOR_VOTES = 3  # The expected shares count as this many votes, beside a scenario's real ones.

_HALF_RELIABLE_AT = 8  # A scenario with this many votes has a reliability of one half.
_LEAST_OF_BASE = 0.3
_WORDED_COLUMNS = 150
_WORDING_NOISE = 1.0


def sums_by(groups: Indices, values: Floats) -> Floats:
    """Returns, for each position, the sum of `values` over that position's group."""
    return np.bincount(groups, values)[groups].astype(float)


class TeamPrior:
    """Expected shares, ignoring the ballot's own votes so that one can be forecast fairly."""

    def __init__(self, index: VoteIndex, ballot: Ballot, options: Sequence[Option]) -> None:
        self._ballot = ballot
        self.options = options
        self.number = index.number_of(ballot)
        self.columns = columns = index.columns
        self.alike = index.alike(ballot)
        self._labels = labels = index.labels_of(options)
        self.same_label = (columns.label == labels[:, None]) * 1.0  # Options by columns.
        self.same_label[:, columns.scenario == self.number] = 0

        self._tallies = tallies = np.array(index.tallies)
        votes = sums_by(columns.scenario, tallies)
        self._observed, self.reliability, popularity = self._popularity(tallies)
        self.base: Floats = popularity[labels] / popularity[labels].sum()
        self.bases = popularity[columns.label] / sums_by(
            columns.scenario, popularity[columns.label]
        )
        self.shares = (tallies + PRIOR_VOTES * self.bases) / (votes + PRIOR_VOTES)

        self.bearing = self._bearing()
        shift = self.same_label @ (self.bearing * (self._observed - self.bases))
        expected = np.maximum(self.base + shift, _LEAST_OF_BASE * self.base)
        self.expected: Floats = expected / expected.sum()

    def base_without(self, past: Past) -> Floats:
        """Returns the base rates without that person's votes."""
        own = np.bincount(np.array(past.columns, np.intp), minlength=len(self._tallies))
        popularity = self._popularity(self._tallies - own)[2][self._labels]
        return np.asarray(popularity / popularity.sum())

    def appeal(self) -> Floats:
        """Returns each option's appeal in rough log odds, less what similar scenarios show."""
        own = np.array([appeal_of(self._ballot, option) for option in self.options])
        unshown = own - self.same_label @ (self.bearing * self.columns.appeal)
        return np.asarray(unshown / (self.expected + 0.1))

    def team_taste(self) -> Floats:
        columns = np.flatnonzero(self.reliability)
        lean = np.sqrt(self.reliability) * (self._observed - self.bases)
        return self.by_wording(columns, lean[columns])

    def by_wording(self, columns: Indices, surplus: Floats) -> Floats:
        """Predicts each option's surplus from similarly worded options, unless all labels are
        known.
        """
        if self.same_label.any(axis=1).all() or not len(columns):
            return np.zeros(len(self.options))
        columns, surplus = columns[-_WORDED_COLUMNS:], surplus[-_WORDED_COLUMNS:]
        # Subtract each scenario's mean, since what its options share is only the topic.
        scenarios = self.columns.scenario[columns]
        together = (scenarios[:, None] == scenarios) * np.float32(1)
        meanings = self.columns.meaning[columns]
        meanings -= together @ meanings / together.sum(axis=1, keepdims=True)
        noise = _WORDING_NOISE * np.eye(len(columns))
        taste = np.linalg.solve(meanings @ meanings.T + noise, surplus) @ meanings
        offered = meanings_of(self.options)
        return np.asarray((offered - offered.mean(axis=0)) @ taste)

    def _popularity(self, tallies: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns each column's share and reliability, and each label's popularity against chance.

        The last popularity stands for any unknown label.
        """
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
