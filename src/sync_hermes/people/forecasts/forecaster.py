"""Makes forecasts from only the votes that the caller is allowed to use."""

from typing import NamedTuple

import numpy as np

from sync_hermes.access.call import Call
from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten
from sync_hermes.people.editions.batches import ASKED, UNNAMED, uploaded_by
from sync_hermes.people.forecasts import store
from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Vote, safe_to_use
from sync_hermes.people.forecasts.model.features import Features, compute_features
from sync_hermes.people.forecasts.model.fitting import fit
from sync_hermes.people.forecasts.model.likeness import IS_OF_LIKENESS, Likeness
from sync_hermes.people.forecasts.model.logit import probabilities
from sync_hermes.people.forecasts.model.vote_index import VoteIndex
from sync_hermes.people.signals.store import disputed_signals

NOBODY = 0  # The id of someone who has no choices.

_QUICK_SAMPLE = 200  # How many votes to fit on, for a team with no stored weights.


class ForecastResult(NamedTuple):
    probabilities: dict[str, float]
    base_rates: dict[str, float]
    features: Features
    options_stated: bool


class Forecaster:
    """Uses every vote for the operator, but only colleagues' published votes for a key."""

    def __init__(self, call: Call, person_ids: set[int]) -> None:
        team, own = call.target.team, call.caller.person
        self._likeness: Likeness | None = None
        votes: list[Vote] = []
        fitted_on = votes
        if team and own:
            published, batches = store.load_published(call.db, team.id)
            published = safe_to_use(published, but_of=own.id)
            others = [vote for vote in published if vote.person_id != own.id]
            votes = [*others, *store.load_own(call.db, team.id, own.id)]
            votes.sort(key=lambda vote: (vote.at, vote.choice_id))
            fitted_on = published if others else votes
            # A member can change their votes in these batches at will.
            steered = (ASKED, uploaded_by(own.id))
            named = [v for v in published if not (batches[v.choice_id] or "").startswith(UNNAMED)]
            self._likeness = Likeness([v for v in named if batches[v.choice_id] not in steered])
        elif team:
            fitted_on = votes = store.load_votes(call.db, team.id)[0]
        self.fit = (team and store.load_fit(call.db, team.id)) or fit(fitted_on, _QUICK_SAMPLE)
        self._index = VoteIndex(votes)
        self._disputed = disputed_signals(call.db, person_ids)

    def forecast(self, person_id: int, ref: str, ballot: Ballot, at: float) -> ForecastResult:
        # Sort written-in answers, since their original order would reveal who gave which.
        options = ballot.options or sorted(self._index.options_of(ballot), key=lambda o: o.label)
        if not options:
            raise Invalid(f"The options of '{shorten(ref)}' are not known. Give them.")
        features = compute_features(
            self._index, person_id, ballot, options, at, self._disputed[person_id]
        )
        weights = np.array(self.fit.weighting(features).weights)
        if self._likeness and features.other_votes:
            log_odds = features.as_it_stands @ (weights * ~IS_OF_LIKENESS)
            log_odds += self._likeness.log_odds(person_id, ballot, options, weights)
        else:
            log_odds = features.as_it_stands @ weights
        texts = [option.text for option in options]
        return ForecastResult(
            _shown(texts, probabilities(log_odds)),
            _shown(texts, features.anyone),
            features,
            bool(ballot.options),
        )


def _shown(options: list[str], probabilities: Floats) -> dict[str, float]:
    """Rounds the probabilities to six places, so that they still add up to 1."""
    rounded = probabilities.round(6)
    rounded[rounded.argmax()] += 1 - rounded.sum()
    return dict(zip(options, rounded.round(6).tolist(), strict=True))
