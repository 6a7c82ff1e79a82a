"""Deletes the judgments and proposals that rest on a replaced or deleted choice."""

from sqlalchemy import delete, func, select, tuple_

from sync_hermes.access.call import Call
from sync_hermes.api.principles import FEWEST_CHOICES, Status
from sync_hermes.core.markup import own_words
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.principles.store import EVIDENCE
from sync_hermes.people.principles.tables import judgments, principles


class PrincipleLearner:
    """Runs before `ProfileLearner`, which puts the remaining principles in the profile."""

    def __init__(self, call: Call) -> None:
        self._db = call.db

    def study(self, plan: Plan) -> None:
        """Needs no preparation. New choices are judged later, in a reading job."""

    def learn(self, change: Change) -> None:
        for part in chunks({person_id for person_id, _ in (*change.replaced, *change.deleted)}):
            self._delete_outdated_judgments(part)
            self._delete_unfounded(part)

    def _delete_outdated_judgments(self, person_ids: list[int]) -> None:
        key = judgments.c["principle_id", "choice_id"]
        judged = (
            select(*key, *judgments.c["choice", "quote"], *choices.c["choice", "rationale"])
            .join_from(judgments, choices)
            .where(choices.c.person_id.in_(person_ids))
        )
        outdated = [
            (principle_id, choice_id)
            for principle_id, choice_id, was, quote, choice, rationale in self._db.execute(judged)
            if was != choice or not (quote in choice or quote in own_words(rationale))
        ]
        for part in chunks(outdated, 500):
            self._db.execute(delete(judgments).where(tuple_(*key).in_(part)))

    def _delete_unfounded(self, person_ids: list[int]) -> None:
        """Deletes proposals whose evidence is gone. Confirmed and stated principles stay."""
        quotes = (
            select(func.count())
            .where(judgments.c.principle_id == principles.c.id, judgments.c.judged_by == EVIDENCE)
            .scalar_subquery()
        )
        is_unfounded = ((principles.c.status == Status.PROPOSED) & (quotes < FEWEST_CHOICES)) | (
            (principles.c.status == Status.DROPPED) & ~principles.c.stated & (quotes == 0)
        )
        theirs = principles.c.person_id.in_(person_ids)
        self._db.execute(delete(principles).where(theirs, is_unfounded))
