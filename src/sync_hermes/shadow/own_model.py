"""Replays votes with the forecaster, whose weights here are learned from earlier snapshots."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from sync_hermes.api.shadow import Condition
from sync_hermes.forecasts.model.ballots import Floats, Vote, place_of
from sync_hermes.forecasts.model.clues import CLUES, Source, gather
from sync_hermes.forecasts.model.memory import Memory
from sync_hermes.forecasts.model.weighing import Case, Prior, fit_weights, prior_of, probabilities
from sync_hermes.shadow.context_reading import CONTEXT_CLUES, ReadContext
from sync_hermes.shadow.models import Snapshot

# A snapshot's clues: those as new, as it stands, and of the context; then the others' base rates.
WIDTH = 2 * len(CLUES) + len(CONTEXT_CLUES) + 1
LEARNED_FROM = 3_000  # Snapshots: the latest before a checkpoint.

_AS_NEW, _AS_IT_STANDS = slice(len(CLUES)), slice(len(CLUES), 2 * len(CLUES))
_OF_CONTEXT = slice(2 * len(CLUES), -1)
# The first weight is that of the log odds without context, which stay as they are.
_CONTEXT_PRIOR = Prior(*np.transpose([(1, 0), *CONTEXT_CLUES.values()]))
_OWN_CASES = 200
_FREE_TEXT = 20  # With more answers written in than this, the next will be a new one too.
_LONGEST_STRETCH = 2_000


def stretch_around(position: int) -> tuple[int, int]:
    """The checkpoints before and after a choice. Weights are learned anew at each.

    They depend on a choice's position alone, so how a history was batched changes nothing.
    """
    start = 0
    while (end := start + min(max(20, start // 4), _LONGEST_STRETCH)) <= position:
        start = end
    return start, end


class Replay:
    """One stretch. It starts from the votes and the snapshots before its checkpoint."""

    def __init__(
        self, votes: Sequence[Vote], snapshots: Sequence[Snapshot], disputed: Mapping[int, set[str]]
    ) -> None:
        self._disputed = disputed
        self._memory = Memory(votes)
        self._with_context: dict[int, list[Snapshot]] = defaultdict(list)
        scored = [one for one in snapshots if one.taken is not None]
        after_others = [one for one in scored if any(one.tally)]
        self._own = _fitted(scored, _AS_NEW, prior_of(Source.BASE, Source.OWN))
        self._new = _fitted(scored, _AS_NEW, prior_of(*Source))
        self._open = _fitted(after_others, _AS_IT_STANDS, prior_of(*Source))

    def recall(self, snapshot: Snapshot) -> None:
        """How far a context is trusted is learned from its own person's snapshots alone."""
        if snapshot.context_id and snapshot.taken is not None:
            self._with_context[snapshot.person_id].append(snapshot)

    def add(self, vote: Vote) -> None:
        self._memory.add(vote)

    def predict(self, vote: Vote, context: tuple[int, ReadContext] | None) -> Snapshot:
        """Call it before `add`. Of the vote it reads who, on what and when, and then scores it."""
        options = self._memory.options_of(vote.ballot)
        blank = Snapshot(vote.choice_id, vote.person_id, context[0] if context else None)
        if len(options) < 2 or (len(options) > _FREE_TEXT and not vote.ballot.options):
            return blank
        found = gather(
            self._memory,
            vote.person_id,
            vote.ballot,
            options,
            vote.at,
            self._disputed[vote.person_id],
        )
        of_context = np.zeros((len(options), len(CONTEXT_CLUES)))
        if context:
            of_context = context[1].clues(vote.ballot, options)
        known = blank._replace(
            options=[option.text for option in options],
            tally=found.tally,
            clues=np.hstack(
                [found.as_new, found.as_it_stands, of_context, np.log(found.anyone)[:, None]]
            ).astype(np.float16),
        )
        return known._replace(
            predictions=self._predictions(known), taken=place_of(vote.option, options)
        )

    def _predictions(self, known: Snapshot) -> dict[Condition, list[float]]:
        clues = known.clues.astype(float)
        log_odds = {
            Condition.BASE: clues[:, -1],
            Condition.B: clues[:, _AS_NEW] @ self._own,
            Condition.D: clues[:, _AS_IT_STANDS] @ (self._open if any(known.tally) else self._new),
        }
        if known.context_id:
            alone, beside_profile = (
                clues[:, _OF_CONTEXT] @ self._trust(known.person_id, added_to)
                for added_to in (Condition.BASE, Condition.B)
            )
            log_odds[Condition.A] = log_odds[Condition.BASE] + alone
            log_odds[Condition.C] = log_odds[Condition.B] + beside_profile
            log_odds[Condition.D] += beside_profile
        return {name: probabilities(odds).round(5).tolist() for name, odds in log_odds.items()}

    def _trust(self, person_id: int, added_to: Condition) -> Floats:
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
