"""Loads people's decisions, without withdrawn words or text that they quoted from others."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, func, select, true

from sync_hermes.core.markup import own_words
from sync_hermes.people.choices.store import IN_ORDER
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.signals.sentences import without_withdrawn
from sync_hermes.people.signals.store import withdrawn_by
from sync_hermes.people.signals.tables import interview_answers

HAS_A_REASON = choices.c.rationale != ""


def choices_of(
    db: Connection, person_ids: Collection[int], where: ColumnElement[bool] | None = None
) -> dict[int, list[PastDecision]]:
    """Each person's real choices, oldest first."""
    listed = (
        select(
            *choices.c["person_id", "id", "scenario_id"],
            scenarios.c.ref,
            func.coalesce(scenarios.c.question, scenarios.c.ref),
            scenarios.c.options,
            *choices.c["choice", "rationale", "decided_at", "dated", "recorded_at"],
        )
        .join_from(choices, scenarios)
        .where(choices.c.person_id.in_(person_ids), true() if where is None else where)
        .order_by(*IN_ORDER)
    )
    rows = db.execute(listed).all()
    # Load withdrawals after the choices, so that one made between the two queries is not missed.
    withdrawn = withdrawn_by(db, person_ids)
    found: dict[int, list[PastDecision]] = {person_id: [] for person_id in person_ids}
    for person_id, *fields in rows:
        one = PastDecision(*fields)
        reason = without_withdrawn(own_words(one.reason), one.scenario_id, withdrawn[person_id])
        found[person_id].append(one._replace(reason=reason))
    return found


def dilemmas_of(db: Connection, person_ids: Collection[int]) -> dict[int, list[PastDecision]]:
    """Each person's interview answers, oldest first, without skipped dilemmas."""
    given = interview_answers.c
    listed = (
        select(*given["person_id", "dilemma", "question", "choice", "why", "answered_at"])
        .where(given.person_id.in_(person_ids), given.choice.is_not(None))
        .order_by(given.answered_at, given.dilemma)
    )
    rows = db.execute(listed).all()
    withdrawn = withdrawn_by(db, {row.person_id for row in rows})
    found: dict[int, list[PastDecision]] = {person_id: [] for person_id in person_ids}
    for person_id, dilemma, question, choice, why, at in rows:
        reason = without_withdrawn(own_words(why), None, withdrawn[person_id])
        found[person_id].append(
            PastDecision(None, None, dilemma, question, (), choice, reason, at, True, at)
        )
    return found
