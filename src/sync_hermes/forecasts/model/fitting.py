"""Fits the clues' weights on recorded votes, and checks them against the base rate."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from sync_hermes.api.forecasts import Finding
from sync_hermes.core.progress import Progress, silent
from sync_hermes.forecasts.model.ballots import Floats, Vote, place_of
from sync_hermes.forecasts.model.clues import Clues, Source, gather
from sync_hermes.forecasts.model.memory import Memory
from sync_hermes.forecasts.model.scoring import estimate
from sync_hermes.forecasts.model.weighing import Case, fit_weights, prior_of, probabilities

_FOLDS = 4
_CUTS = (0.4, 0.6, 0.8, 1)  # Shares of the scenarios, oldest first.


class Weighting(BaseModel):
    """Weights, and how weights fitted that way did on scenarios that they had not seen."""

    weights: list[float]
    checked: int = 0
    log_loss: float | None = None
    base_log_loss: float | None = None
    verdict: Finding = Finding.TOO_FEW


class Fit(BaseModel):
    new: Weighting  # Where nobody else has voted.
    open: Weighting

    def weighting(self, clues: Clues) -> Weighting:
        return self.open if clues.other_votes else self.new

    def forecast(self, clues: Clues) -> Floats:
        return probabilities(clues.as_it_stands @ self.weighting(clues).weights)


class _Trial(NamedTuple):
    """A vote, forecast as if it had not been cast."""

    scenario: int
    clues: Clues
    taken: int


_Checked = tuple[_Trial, Floats]  # With weights that were fitted without its scenario.


def fit(votes: Sequence[Vote], sample: int, progress: Progress = silent) -> Fit:
    memory = Memory(votes)
    drawn = [votes[at] for at in np.random.default_rng(0).permutation(len(votes))[:sample]]
    trials = []
    for done, vote in enumerate(drawn, 1):
        # An option that is known only from this very vote would give it away.
        if memory.is_known_without(vote):
            trials += _tried(memory, vote, memory.number_of(vote.ballot))
        progress("Fitting forecasts", done, len(drawn))
    as_new = [one._replace(clues=one.clues.without_votes()) for one in trials]
    after_others = [one for one in trials if one.clues.other_votes]
    return Fit(
        new=_weighting(as_new, list(_forward(memory, votes, drawn, as_new))),
        open=_weighting(after_others, list(_crosswise(after_others))),
    )


def _tried(memory: Memory, vote: Vote, scenario: int) -> list[_Trial]:
    options = memory.options_of(vote.ballot)
    taken = place_of(vote.option, options)
    if taken is None or len(options) < 2:
        return []
    return [_Trial(scenario, gather(memory, vote.person_id, vote.ballot, options, vote.at), taken)]


def _forward(
    memory: Memory, votes: Sequence[Vote], drawn: Sequence[Vote], trials: Sequence[_Trial]
) -> Iterator[_Checked]:
    """Later scenarios from earlier ones alone. With both sides known, history would flatter."""
    for start, end in pairwise(int(share * len(memory.voters)) for share in _CUTS):
        earlier = Memory(vote for vote in votes if memory.number_of(vote.ballot) < start)
        weights = _weights([one for one in trials if one.scenario < start])
        for vote in drawn:
            if start <= (scenario := memory.number_of(vote.ballot)) < end:
                yield from ((trial, weights) for trial in _tried(earlier, vote, scenario))


def _crosswise(trials: Sequence[_Trial]) -> Iterator[_Checked]:
    for fold in range(_FOLDS):
        weights = _weights([one for one in trials if one.scenario % _FOLDS != fold])
        yield from ((one, weights) for one in trials if one.scenario % _FOLDS == fold)


def _weights(trials: Sequence[_Trial]) -> Floats:
    cases = [Case(one.clues.as_it_stands, one.taken) for one in trials]
    return fit_weights(cases, prior_of(*Source))


def _weighting(trials: Sequence[_Trial], checked: Sequence[_Checked]) -> Weighting:
    weights = _weights(trials).tolist()
    if not checked:
        return Weighting(weights=weights)
    ours = -np.log([probabilities(t.clues.as_it_stands @ w)[t.taken] for t, w in checked])
    # A majority of one or two votes can be worse than none, and would be too easy to beat.
    by_majority = -np.log([probabilities(np.log(t.clues.majority))[t.taken] for t, _ in checked])
    by_base = -np.log([probabilities(np.log(t.clues.base))[t.taken] for t, _ in checked])
    base = min(by_majority, by_base, key=np.sum)
    return Weighting(
        weights=weights,
        checked=len(checked),
        log_loss=round(ours.mean(), 3),
        base_log_loss=round(base.mean(), 3),
        verdict=estimate(base - ours, [trial.scenario for trial, _ in checked]).verdict,
    )
