"""What the others' votes on a ballot say of one person's."""

import numpy as np

from sync_hermes.forecasts.model.ballots import Floats
from sync_hermes.forecasts.model.history import History
from sync_hermes.forecasts.model.memory import Memory
from sync_hermes.forecasts.model.outlook import PRIOR_VOTES, Outlook

_LATEST_VOTERS = 400
_NEIGHBOURS = 80
_NOISE = 3


class Crowd:
    """The others who answered, and how each of them chose where the person did too."""

    def __init__(self, memory: Memory, outlook: Outlook, history: History, person_id: int) -> None:
        cast = memory.voters[outlook.number] if outlook.number < len(memory.voters) else []
        people, columns = np.array(cast, np.intp).reshape(-1, 2).T
        votes = outlook.columns.label[columns, None] == memory.labels_of(outlook.options)
        counted = votes.any(axis=1) & (people != person_id)
        self.all_voters = int((people != person_id).sum())
        self.voters = int(counted.sum())  # Those who took one of the options asked about.
        self.tally = votes[counted].sum(axis=0)
        self.shares: Floats = self.shares_given(outlook.expected)

        self._history = history
        self._votes = votes[counted][-_LATEST_VOTERS:].astype(np.float32)
        pasts = [memory.pasts[one].columns for one in people[counted][-_LATEST_VOTERS:].tolist()]
        voter = np.repeat(np.arange(len(pasts)), [len(past) for past in pasts])
        theirs = np.frombuffer(b"".join(pasts), np.int64)
        scenarios, scenario = np.unique(history.scenarios, return_inverse=True)
        # Voters by the person's own columns. One more column takes all other votes, and is dropped.
        self._taken, answered = (
            _marks(voter, len(pasts), held, among, size)
            for held, among, size in (
                (theirs, history.columns, len(outlook.shares)),
                (outlook.columns.scenario[theirs], scenarios, len(memory.voters)),
            )
        )
        self._answered = answered[:, scenario]
        self._leans = self._taken - self._answered * history.shares.astype(np.float32)
        self._surplus = self._votes - self.shares.astype(np.float32)

        # A scenario counts for more where it reads like this one, or has divided people like it.
        self._by_text = 1 + 6 * outlook.alike.closeness[history.scenarios].clip(0) ** 2
        covariance = self._surplus.T @ self._leans / (self._answered.sum(axis=0) + 10)
        link = np.bincount(scenario, (covariance**2).sum(axis=0))[scenario]
        self._by_link = (link + 0.003) * self._by_text

    def shares_given(self, prior: Floats) -> Floats:
        shares: Floats = (self.tally + PRIOR_VOTES * prior) / (self.voters + PRIOR_VOTES)
        return shares

    def like_them_in_general(self) -> Floats:
        return self._by_neighbours(self._by_text)

    def like_them_where_it_tells(self) -> Floats:
        return self._by_neighbours(self._by_link)

    def linked_choices(self) -> Floats:
        """For each choice of the person's, how those who chose the same there voted here."""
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
    """A table with a column for each of `among`, and a 1 where a row holds that number."""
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
