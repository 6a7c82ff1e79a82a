"""The built-in predictor: replays votes through the forecaster, fitted on earlier snapshots."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from sync_hermes.api.evaluation import Condition
from sync_hermes.people.evaluation.context_features import CONTEXT_FEATURES, ContextFeatures
from sync_hermes.people.evaluation.models import Snapshot
from sync_hermes.people.forecasts.model.ballots import Floats, Vote, place_of
from sync_hermes.people.forecasts.model.features import FEATURES, Source, compute_features
from sync_hermes.people.forecasts.model.logit import (
    Case,
    Prior,
    fit_weights,
    prior_of,
    probabilities,
)
from sync_hermes.people.forecasts.model.vote_index import VoteIndex

# The columns of `Snapshot.clues`: the features without teammates' votes, those with them, those of
# the personal context, and the log base rate among everyone else.
WIDTH = 2 * len(FEATURES) + len(CONTEXT_FEATURES) + 1
LEARNED_FROM = 3_000  # Weights are fitted on this many snapshots before a checkpoint.

_AS_NEW, _AS_IT_STANDS = slice(len(FEATURES)), slice(len(FEATURES), 2 * len(FEATURES))
_OF_CONTEXT = slice(2 * len(FEATURES), -1)
# The first weight is that of the log odds without context, and is fixed at 1.
_CONTEXT_PRIOR = Prior(*np.transpose([(1, 0), *CONTEXT_FEATURES.values()]))
_PRIOR_WEIGHTS = fit_weights([], prior_of(Source.BASE, Source.OWN))
_OWN_CASES = 200
_FREE_TEXT = 20  # With more written-in answers than this, a question is free text, and is skipped.
_LONGEST_STRETCH = 2_000

_Context = tuple[int, ContextFeatures] | None  # A personal context's id and features.


def checkpoints_around(position: int) -> tuple[int, int]:
    """Returns the checkpoints before and after a choice. Weights are refitted at each.

    Checkpoints depend only on position, so it does not matter how a history was split into imports.
    """
    start = 0
    while (end := start + min(max(20, start // 4), _LONGEST_STRETCH)) <= position:
        start = end
    return start, end


class Replay:
    """Replays the votes between two checkpoints, starting from all that came before the first."""

    def __init__(
        self, votes: Sequence[Vote], snapshots: Sequence[Snapshot], disputed: Mapping[int, set[str]]
    ) -> None:
        self._disputed = disputed
        self._votes = list(votes)
        self._index = VoteIndex(votes)
        self._own_indexes: dict[int, VoteIndex] = {}
        self._with_context: dict[int, list[Snapshot]] = defaultdict(list)
        scored = [one for one in snapshots if one.taken is not None]
        after_others = [one for one in scored if any(one.tally)]
        self._own = _fitted(scored, _AS_NEW, prior_of(Source.BASE, Source.OWN))
        self._new = _fitted(scored, _AS_NEW, prior_of(*Source))
        self._open = _fitted(after_others, _AS_IT_STANDS, prior_of(*Source))

    def recall(self, snapshot: Snapshot) -> None:
        """Remembers a snapshot, to fit how much weight its person's context gets."""
        if snapshot.context_id and snapshot.taken is not None:
            self._with_context[snapshot.person_id].append(snapshot)

    def add(self, vote: Vote) -> None:
        self._votes.append(vote)
        self._index.add(vote)
        if vote.person_id in self._own_indexes:
            self._own_indexes[vote.person_id].add(vote)

    def predict(self, vote: Vote, context: _Context, *, alone: bool = False) -> Snapshot:
        """Predicts a vote without looking at its option, and then scores it.

        Call this before `add`.

        With `alone`, only condition D uses teammates' votes. A member can give an unpublished vote
        any date, so their lift would otherwise reveal the tallies at that moment, and so each vote
        in turn.
        """
        in_team = self._predict(self._index, self._own, vote, context)
        if not alone or len(self._index.pasts[vote.person_id].times) == len(self._votes):
            return in_team
        if vote.person_id not in self._own_indexes:
            own_votes = (one for one in self._votes if one.person_id == vote.person_id)
            self._own_indexes[vote.person_id] = VoteIndex(own_votes)
        apart = self._predict(self._own_indexes[vote.person_id], _PRIOR_WEIGHTS, vote, context)
        if apart.options != in_team.options or not apart.options:
            return apart
        with_team = {Condition.D: in_team.predictions[Condition.D]}
        return in_team._replace(predictions={**apart.predictions, **with_team})

    def _predict(self, index: VoteIndex, own: Floats, vote: Vote, context: _Context) -> Snapshot:
        options = index.options_of(vote.ballot)
        blank = Snapshot(vote.choice_id, vote.person_id, context[0] if context else None)
        if len(options) < 2 or (len(options) > _FREE_TEXT and not vote.ballot.options):
            return blank
        found = compute_features(
            index,
            vote.person_id,
            vote.ballot,
            options,
            vote.at,
            self._disputed[vote.person_id],
        )
        of_context = np.zeros((len(options), len(CONTEXT_FEATURES)))
        if context:
            of_context = context[1].for_options(vote.ballot, options)
        known = blank._replace(
            options=[option.text for option in options],
            tally=found.tally,
            clues=np.hstack(
                [found.as_new, found.as_it_stands, of_context, np.log(found.anyone)[:, None]]
            ).astype(np.float16),
        )
        return known._replace(
            predictions=self._predictions(known, own), taken=place_of(vote.option, options)
        )

    def _predictions(self, known: Snapshot, own: Floats) -> dict[Condition, list[float]]:
        clues = known.clues.astype(float)
        log_odds = {
            Condition.BASE: clues[:, -1],
            Condition.B: clues[:, _AS_NEW] @ own,
            Condition.D: clues[:, _AS_IT_STANDS] @ (self._open if any(known.tally) else self._new),
        }
        if known.context_id:
            alone, beside_profile = (
                clues[:, _OF_CONTEXT] @ self._context_weights(known.person_id, added_to)
                for added_to in (Condition.BASE, Condition.B)
            )
            log_odds[Condition.A] = log_odds[Condition.BASE] + alone
            log_odds[Condition.C] = log_odds[Condition.B] + beside_profile
            log_odds[Condition.D] += beside_profile
        return {name: probabilities(odds).round(5).tolist() for name, odds in log_odds.items()}

    def _context_weights(self, person_id: int, added_to: Condition) -> Floats:
        cases = [
            Case(
                np.c_[np.log(one.predictions[added_to]), one.clues[:, _OF_CONTEXT]], one.taken or 0
            )
            for one in self._with_context[person_id][-_OWN_CASES:]
        ]
        return fit_weights(cases, _CONTEXT_PRIOR)[1:]


def _fitted(snapshots: Sequence[Snapshot], columns: slice, prior: Prior) -> Floats:
    cases = [Case(one.clues[:, columns].astype(float), one.taken or 0) for one in snapshots]
    return fit_weights(cases, prior)
