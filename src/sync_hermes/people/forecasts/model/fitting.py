"""Fits the feature weights on recorded votes, and validates them against the base rate."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from sync_hermes.api.forecasts import Finding
from sync_hermes.core.progress import Progress, silent
from sync_hermes.people.forecasts.model.ballots import Floats, Vote, place_of
from sync_hermes.people.forecasts.model.features import Features, Source, compute_features
from sync_hermes.people.forecasts.model.logit import Case, fit_weights, prior_of, probabilities
from sync_hermes.people.forecasts.model.scoring import estimate
from sync_hermes.people.forecasts.model.vote_index import VoteIndex

_FOLDS = 4
_CUTS = (0.4, 0.6, 0.8, 1)  # Shares of the scenarios, oldest first.


class Weighting(BaseModel):
    """Fitted weights, with their score on held-out scenarios."""

    weights: list[float]
    checked: int = 0
    log_loss: float | None = None
    base_log_loss: float | None = None
    verdict: Finding = Finding.TOO_FEW


class Fit(BaseModel):
    new: Weighting  # For a scenario on which nobody else has voted.
    open: Weighting

    def weighting(self, features: Features) -> Weighting:
        return self.open if features.other_votes else self.new


class _Trial(NamedTuple):
    """A vote, forecast as if it had not been cast."""

    scenario: int
    features: Features
    taken: int


_Checked = tuple[_Trial, Floats]  # A trial, with weights that were fitted without its scenario.


def fit(votes: Sequence[Vote], sample: int, progress: Progress = silent) -> Fit:
    index = VoteIndex(votes)
    drawn = [votes[at] for at in np.random.default_rng(0).permutation(len(votes))[:sample]]
    trials = []
    for done, vote in enumerate(drawn, 1):
        # Skip a vote whose option is known only from that vote, which would leak the answer.
        if index.is_known_without(vote):
            trials += _trials_of(index, vote, index.number_of(vote.ballot))
        progress("Fitting forecasts", done, len(drawn))
    as_new = [one._replace(features=one.features.without_votes()) for one in trials]
    after_others = [one for one in trials if one.features.other_votes]
    return Fit(
        new=_weighting(as_new, list(_validate_forward(index, votes, drawn, as_new))),
        open=_weighting(after_others, list(_cross_validate(after_others))),
    )


def _trials_of(index: VoteIndex, vote: Vote, scenario: int) -> list[_Trial]:
    options = index.options_of(vote.ballot)
    taken = place_of(vote.option, options)
    if taken is None or len(options) < 2:
        return []
    return [
        _Trial(
            scenario, compute_features(index, vote.person_id, vote.ballot, options, vote.at), taken
        )
    ]


def _validate_forward(
    index: VoteIndex, votes: Sequence[Vote], drawn: Sequence[Vote], trials: Sequence[_Trial]
) -> Iterator[_Checked]:
    """Validates later scenarios on earlier ones only. Using later votes would inflate the score."""
    for start, end in pairwise(int(share * len(index.voters)) for share in _CUTS):
        earlier = VoteIndex(vote for vote in votes if index.number_of(vote.ballot) < start)
        weights = _weights([one for one in trials if one.scenario < start])
        for vote in drawn:
            if start <= (scenario := index.number_of(vote.ballot)) < end:
                yield from ((trial, weights) for trial in _trials_of(earlier, vote, scenario))


def _cross_validate(trials: Sequence[_Trial]) -> Iterator[_Checked]:
    for fold in range(_FOLDS):
        weights = _weights([one for one in trials if one.scenario % _FOLDS != fold])
        yield from ((one, weights) for one in trials if one.scenario % _FOLDS == fold)


def _weights(trials: Sequence[_Trial]) -> Floats:
    cases = [Case(one.features.as_it_stands, one.taken) for one in trials]
    return fit_weights(cases, prior_of(*Source))


def _weighting(trials: Sequence[_Trial], checked: Sequence[_Checked]) -> Weighting:
    weights = _weights(trials).tolist()
    if not checked:
        return Weighting(weights=weights)
    ours = -np.log([probabilities(t.features.as_it_stands @ w)[t.taken] for t, w in checked])
    # Use the stronger baseline: a majority of one or two votes would be too easy to beat.
    by_majority = -np.log([probabilities(np.log(t.features.majority))[t.taken] for t, _ in checked])
    by_base = -np.log([probabilities(np.log(t.features.base))[t.taken] for t, _ in checked])
    base = min(by_majority, by_base, key=np.sum)
    return Weighting(
        weights=weights,
        checked=len(checked),
        log_loss=round(ours.mean(), 3),
        base_log_loss=round(base.mean(), 3),
        verdict=estimate(base - ours, [trial.scenario for trial, _ in checked]).verdict,
    )
