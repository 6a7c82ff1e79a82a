"""Loads principles with their judgments, leaving out withdrawn quotes, and saves judgments."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, and_, exists, func, select, true

from sync_hermes.api import principles as api
from sync_hermes.api.principles import Status, Verdict
from sync_hermes.core.markup import own_words
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import shorten
from sync_hermes.people.choices.store import IN_ORDER, made_before
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.principles.tables import judgments, principles
from sync_hermes.people.signals.sentences import Withdrawn, is_withdrawn, without_withdrawn
from sync_hermes.people.signals.tables import withdrawals

EVIDENCE, READER, PERSON = "evidence", "reader", "person"

# Joins a principle to the later choices that have not been judged against it.
IS_UNJUDGED = and_(
    choices.c.person_id == principles.c.person_id,
    choices.c.recorded_at >= principles.c.confirmed_at,
    ~choices.c.dated | (choices.c.decided_at >= principles.c.holds_from),
    ~exists().where(
        judgments.c.principle_id == principles.c.id, judgments.c.choice_id == choices.c.id
    ),
)

_Row = Row[*tuple[Any, ...]]


class Ruling(NamedTuple):
    """A judgment that is yet to be saved."""

    principle_id: str
    decision: PastDecision
    verdict: Verdict
    quote: str = ""


class Before(NamedTuple):
    """A cutoff: a choice, and the earliest moment at which it may have been known."""

    choice_id: int
    moment: datetime


def rows_of(db: Connection, person_id: int, *statuses: Status) -> Sequence[_Row]:
    theirs = select(principles).filter_by(person_id=person_id).order_by(principles.c.id)
    return db.execute(theirs.where(principles.c.status.in_(statuses or list(Status)))).all()


def load(
    db: Connection,
    person_ids: Collection[int],
    statuses: Collection[Status],
    before: Before | None = None,
) -> dict[int, list[api.PrincipleWithRecord]]:
    """Loads each person's principles: stated (newest first), others by record, then proposals."""
    wanted = principles.c.person_id.in_(person_ids) & principles.c.status.in_(statuses)
    counts: ColumnElement[bool] = true()
    if before:
        # Old wordings are not stored, so a principle that was reviewed since might leak the choice.
        wanted &= principles.c.reviewed_at < before.moment
        counts = made_before(before.choice_id) & (judgments.c.judged_at < before.moment)
    rows = db.execute(select(principles).where(wanted).order_by(principles.c.id)).all()
    found: dict[int, list[api.PrincipleWithRecord]] = defaultdict(list)
    if not rows:
        return found
    judged = defaultdict(list)
    for one in db.execute(
        select(judgments, *scenarios.c["ref", "question"])
        .add_columns(*choices.c["scenario_id", "decided_at", "rationale"])
        .select_from(judgments.join(principles).join(choices).join(scenarios))
        .where(wanted, counts, judgments.c.verdict != Verdict.UNRELATED)
        .order_by(*(column.desc() for column in IN_ORDER))
    ):
        judged[one.principle_id].append(one)
    withdrawn = defaultdict(list)
    theirs_too = withdrawals.c.person_id.in_({row.person_id for row in rows})
    for one in db.execute(select(withdrawals).where(theirs_too)):
        withdrawn[one.person_id].append(one)
    for row in [*(it for it in rows[::-1] if it.stated), *(it for it in rows if not it.stated)]:
        shown = _shown(row, judged[row.id], withdrawn[row.person_id])
        # Hide a proposal with too few quotes left. It returns if the withdrawal is undone.
        if shown.status != Status.PROPOSED or len(shown.evidence) >= api.FEWEST_CHOICES:
            found[row.person_id].append(shown)
    for theirs in found.values():
        theirs.sort(key=_rank)
    return found


def for_agents(
    db: Connection, person_ids: Collection[int], before: Before | None = None
) -> dict[int, list[api.Principle]]:
    fields = set(api.Principle.model_fields)
    loaded = load(db, person_ids, [Status.CONFIRMED], before)
    return {
        person_id: [
            api.Principle(**one.model_dump(include=fields))
            for one in loaded[person_id]
            if not one.withheld
        ]
        for person_id in person_ids
    }


def holds_from(db: Connection, person_id: int, now: datetime) -> datetime:
    """Returns the date from which choices count against a principle that is confirmed now.

    Older history that is imported later cannot break the principle.
    """
    dates = select(func.max(choices.c.decided_at)).filter_by(person_id=person_id, dated=True)
    yesterday = now - timedelta(days=1)  # A choice made today may be dated at midnight.
    return min(db.scalar(dates) or yesterday, yesterday)


def count_unjudged(db: Connection, person_id: int) -> dict[str, int]:
    counted = (
        select(principles.c.id, func.count())
        .join_from(principles, choices, IS_UNJUDGED)
        .where(principles.c.person_id == person_id, principles.c.status == Status.CONFIRMED)
        .group_by(principles.c.id)
    )
    return {row.id: row[1] for row in db.execute(counted)}


def save_rulings(db: Connection, rulings: Iterable[Ruling], judged_by: str, at: datetime) -> None:
    rows = [
        {
            "principle_id": principle_id,
            "choice_id": decision.choice_id,
            "choice": decision.choice,
            "verdict": verdict,
            "quote": quote,
            "judged_by": judged_by,
            "judged_at": at,
        }
        for principle_id, decision, verdict, quote in rulings
    ]
    upsert(db, judgments, ["principle_id", "choice_id"], rows)


def _rank(one: api.Principle) -> tuple[bool, bool, int]:
    record = 0 if one.stated else one.broken - one.kept
    return one.status != Status.CONFIRMED, not one.stated, record


def _stands(judged: _Row, withdrawn: Withdrawn) -> bool:
    """Whether a judgment's quote overlaps no withdrawn sentence."""
    if not withdrawn or judged.quote in judged.choice:
        return True
    left = without_withdrawn(own_words(judged.rationale), judged.scenario_id, withdrawn)
    return judged.quote in left


def _shown(row: _Row, judged: Sequence[_Row], taken: Sequence[_Row]) -> api.PrincipleWithRecord:
    withdrawn = [(one.scenario_id, one.quote) for one in taken]
    standing = [one for one in judged if _stands(one, withdrawn)]
    # A model's wording may paraphrase withdrawn evidence, so withhold it until the person reviews
    # it.
    reviewed_at = row.reviewed_at or row.created_at
    since = [(one.scenario_id, one.quote) for one in taken if one.made_at > reviewed_at]
    lost_evidence = any(one.judged_by == EVIDENCE and not _stands(one, since) for one in judged)
    last_two = [
        one.verdict == Verdict.BROKEN and one.judged_at > (row.reviewed_at or one.judged_at)
        for one in standing[:2]
    ]
    record = [one for one in standing if one.judged_by != EVIDENCE]
    return api.PrincipleWithRecord(
        id=row.id,
        text=row.text,
        status=row.status,
        stated=row.stated,
        kept=sum(one.verdict == Verdict.KEPT for one in standing),
        broken=sum(one.verdict == Verdict.BROKEN for one in standing),
        questioned=last_two == [True, True],
        evidence=[_judgment(one) for one in standing if one.judged_by == EVIDENCE],
        record=[_judgment(one) for one in record[: api.RECORD_SHOWN]],
        unjudged=0,
        withheld=not row.stated and (lost_evidence or is_withdrawn(row.text, None, withdrawn)),
    )


def _judgment(row: _Row) -> api.Judgment:
    return api.Judgment(
        choice_id=row.choice_id,
        scenario=row.ref,
        question=shorten(row.question or row.ref, 200),
        choice=shorten(row.choice, 120),
        decided_at=row.decided_at,
        verdict=row.verdict,
        quote=shorten(row.quote, 600),
        judged_by=row.judged_by,
    )
