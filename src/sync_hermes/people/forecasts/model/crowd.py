"""Features from other people's votes on the same ballot."""

import numpy as np

from sync_hermes.people.forecasts.model.ballots import Floats
from sync_hermes.people.forecasts.model.history import History
from sync_hermes.people.forecasts.model.team_prior import PRIOR_VOTES, TeamPrior
from sync_hermes.people.forecasts.model.vote_index import VoteIndex

_LATEST_VOTERS = 400
_NEIGHBOURS = 80
_NOISE = 3


class Crowd:
    """The others who answered the ballot, and their choices in the person's earlier scenarios."""

    def __init__(
        self, index: VoteIndex, team_prior: TeamPrior, history: History, person_id: int
    ) -> None:
        cast = index.voters[team_prior.number] if team_prior.number < len(index.voters) else []
        people, columns = np.array(cast, np.intp).reshape(-1, 2).T
        votes = team_prior.columns.label[columns, None] == index.labels_of(team_prior.options)
        counted = votes.any(axis=1) & (people != person_id)
        self.all_voters = int((people != person_id).sum())
        self.voters = int(counted.sum())  # Those who chose one of the options asked about.
        self.tally = votes[counted].sum(axis=0)
        self.shares: Floats = self.shares_given(team_prior.expected)

        self._history = history
        self._votes = votes[counted][-_LATEST_VOTERS:].astype(np.float32)
        pasts = [index.pasts[one].columns for one in people[counted][-_LATEST_VOTERS:].tolist()]
        voter = np.repeat(np.arange(len(pasts)), [len(past) for past in pasts])
        theirs = np.frombuffer(b"".join(pasts), np.int64)
        scenarios, scenario = np.unique(history.scenarios, return_inverse=True)
        # Both tables have a row for each voter, and a column for each of the person's own columns.
        self._taken, answered = (
            _marks(voter, len(pasts), held, among, size)
            for held, among, size in (
                (theirs, history.columns, len(team_prior.shares)),
                (team_prior.columns.scenario[theirs], scenarios, len(index.voters)),
            )
        )
        self._answered = answered[:, scenario]
        self._leans = self._taken - self._answered * history.shares.astype(np.float32)
        self._surplus = self._votes - self.shares.astype(np.float32)

        # A scenario weighs more if its text is like this one's, or if it split people the same way.
        self._by_text = 1 + 6 * team_prior.alike.closeness[history.scenarios].clip(0) ** 2
        covariance = self._surplus.T @ self._leans / (self._answered.sum(axis=0) + 10)
        link = np.bincount(scenario, (covariance**2).sum(axis=0))[scenario]
        self._by_link = (link + 0.003) * self._by_text

    def shares_given(self, prior: Floats) -> Floats:
        shares: Floats = (self.tally + PRIOR_VOTES * prior) / (self.voters + PRIOR_VOTES)
        return shares

    def by_similar_voters(self) -> Floats:
        return self._by_neighbours(self._by_text)

    def by_similar_voters_on_linked_scenarios(self) -> Floats:
        return self._by_neighbours(self._by_link)

    def linked_choices(self) -> Floats:
        """Averages, over the person's past choices, how those who chose the same voted here."""
        own = np.flatnonzero(self._history.taken)
        answered, same = self._answered[:, own], self._taken[:, own]
        among_all = _smoothed(answered.T @ self._votes, self.shares)
        among_same = _smoothed(same.T @ self._votes, among_all)
        weights = _with_mean_1(self._by_link[own])
        return np.asarray(weights @ np.log(among_same / among_all) / (len(own) + 3))

    def _by_neighbours(self, weights: Floats) -> Floats:
        """A Gaussian process over the people who are most like the person, or most unlike."""
        own = self._history.taken - self._history.shares
        leans = np.vstack([self._leans, own], dtype=np.float32)
        leans *= np.sqrt(_with_mean_1(weights), dtype=np.float32)
        leans /= np.sqrt(np.einsum("pc,pc->p", leans, leans) + 3)[:, None]
        likeness = leans[:-1] @ leans[-1]
        near = np.argsort(-np.abs(likeness), kind="stable")[:_NEIGHBOURS]
        likeness, leans = likeness[near], leans[near]
        among = leans @ leans.T
        kernel = among + among**2 + _NOISE * np.eye(len(near))
        return np.asarray(np.linalg.solve(kernel, likeness + likeness**2) @ self._surplus[near])


def _marks(
    rows: np.ndarray, height: int, held: np.ndarray, among: np.ndarray, size: int
) -> np.ndarray:
    """Returns a table with a column for each of `among`, and a 1 where a row holds that number."""
    place = np.full(size, len(among))
    place[among] = np.arange(len(among))
    table = np.zeros((height, len(among) + 1), np.float32)
    table[rows, place[held]] = 1
    return table[:, :-1]


def _smoothed(counts: Floats, prior: Floats) -> Floats:
    shares: Floats = (counts + 5 * prior) / (counts.sum(axis=1, keepdims=True) + 5)
    return shares


def _with_mean_1(weights: Floats) -> Floats:
    return weights / weights.mean() if len(weights) else weights
