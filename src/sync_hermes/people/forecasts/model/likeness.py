"""The features from similar voters, in a form that is safe to show to a caller with a key.

All other features follow from totals and the person's own choices. These depend on who voted how,
so they use no input that a member can vary, and are rounded so that they reveal no single vote.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Option, Vote
from sync_hermes.people.forecasts.model.features import FEATURES, compute_features
from sync_hermes.people.forecasts.model.vote_index import VoteIndex

_OF_LIKENESS = ("people like them", "people like them where it tells", "linked choices")
IS_OF_LIKENESS = np.array([feature.name in _OF_LIKENESS for feature in FEATURES])

_STEP = 0.25  # In log odds.


class Likeness:
    def __init__(self, published: Sequence[Vote]) -> None:
        self._published = published

    def log_odds(
        self, person_id: int, ballot: Ballot, options: Sequence[Option], weights: Floats
    ) -> Floats:
        bare = _without_text(ballot)
        if self._index.number_of(bare) == len(self._index.voters):
            return np.zeros(len(options))
        known = self._index.options_of(bare)
        features = compute_features(self._index, person_id, bare, known, 0).as_it_stands
        odds = features @ (weights * IS_OF_LIKENESS)
        coarse = np.round((odds - odds.mean()) / _STEP) * _STEP
        by_label = {option.label: one for option, one in zip(known, coarse, strict=True)}
        return np.array([by_label.get(option.label, 0.0) for option in options])

    @cached_property
    def _index(self) -> VoteIndex:
        ballots = {vote.ballot.scenario_id: vote.ballot for vote in self._published}
        bare = {id_: _without_text(ballot) for id_, ballot in ballots.items()}
        return VoteIndex(v._replace(ballot=bare[v.ballot.scenario_id]) for v in self._published)


def _without_text(ballot: Ballot) -> Ballot:
    """Strips a ballot's text, which an admin could edit to change who seems similar to whom."""
    return Ballot(ballot.scenario_id, ballot.meaning * 0, ballot.spelling * 0, ())
