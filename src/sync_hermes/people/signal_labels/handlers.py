"""Handlers that show how a model's labels differ from the current signals, and apply a review."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import signal_labels as api
from sync_hermes.api.fields import AboutPerson
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.text import shorten
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.precedents.store import choices_of
from sync_hermes.people.signals.catalog import SIGNALS
from sync_hermes.people.signals.labels import (
    IS_CONFIRMED,
    IS_PROPOSED,
    labelled_choices,
    quotes_left,
)
from sync_hermes.people.signals.models import Quote
from sync_hermes.people.signals.store import reasons_of, withdrawn_by
from sync_hermes.people.signals.tables import signal_labels

_Changed = Callable[[Call], None]


class _Batch(NamedTuple):
    shown: api.LabelBatch
    labels: dict[int, dict[str, str]]  # For each choice, the labels that count once confirmed.


def handlers(changed: _Changed) -> list[Handler]:
    """`changed` refreshes all data that is derived from the reasons of the call's person."""
    return [
        handles(api.LIST_LABELS, list_labels),
        handles(api.REVIEW_LABELS, partial(review_labels, changed)),
        handles(api.UNDO_LABELS, partial(undo_labels, changed)),
    ]


def list_labels(call: Call, _: AboutPerson) -> api.LabelBatch:
    return _waiting_batch(call).shown


def review_labels(changed: _Changed, call: Call, review: api.LabelReview) -> api.ReviewedLabels:
    lock_tenant(call)
    shown, labels = _waiting_batch(call)
    if review.revision != shown.revision:
        raise Conflict(
            "Nothing was confirmed: the labels have changed since they were shown to you. "
            "Review them again."
        )
    rejected = set(review.reject)
    if unknown := rejected - {one.choice_id for one in shown.differences}:
        raise Invalid(f"Nothing was confirmed: choice {min(unknown)} is not among the differences.")
    for choice_id, quotes in labels.items():
        settled = update(signal_labels).filter_by(choice_id=choice_id).values(proposed=None)
        call.db.execute(settled if choice_id in rejected else settled.values(confirmed=quotes))
    # If every difference is rejected, no derived data changes, so the evaluation stays valid.
    if len(shown.differences) > len(rejected):
        changed(call)
    return api.ReviewedLabels(confirmed=len(labels) - len(rejected), rejected=len(rejected))


def undo_labels(changed: _Changed, call: Call, given: api.LabelUndoing) -> api.UndoneLabels:
    lock_tenant(call)
    theirs = select(choices.c.id).filter_by(person_id=call.person.id)
    if given.choice_id:
        theirs = theirs.filter_by(id=given.choice_id)
    deleting = delete(signal_labels).where(signal_labels.c.choice_id.in_(theirs))
    deleted = call.db.scalars(deleting.returning(signal_labels.c.confirmed)).all()
    if given.choice_id and not deleted:
        raise NotFound(
            f"You have no labels for choice {given.choice_id}. `sync-hermes choice list` shows "
            "the ids."
        )
    if undone := sum(labels is not None for labels in deleted):
        changed(call)
    return api.UndoneLabels(undone=undone)


def _waiting_batch(call: Call) -> _Batch:
    db, own = call.db, call.person.id
    theirs = labelled_choices().where(choices.c.person_id == own)
    proposed = {row.choice_id: row for row in db.execute(theirs.where(IS_PROPOSED))}
    counting = {reason.choice_id: reason.quotes for reason in reasons_of(db, own)}
    withdrawn = withdrawn_by(db, [own])[own]
    is_waiting = choices.c.id.in_(select(signal_labels.c.choice_id).where(IS_PROPOSED))
    labels: dict[int, dict[str, str]] = {}
    differences: list[api.LabelDifference] = []
    more = 0
    for decision in reversed(choices_of(db, [own], is_waiting)[own]):
        # A read holds no lock, so a reading may have been saved between these queries.
        if not (row := proposed.get(decision.choice_id)):
            continue
        now, read = counting.get(row.choice_id, {}), quotes_left(row.proposed, row, withdrawn)
        if now.keys() != read.keys():
            if len(differences) == api.MOST_DIFFERENCES:
                more += 1
                continue
            differences.append(_difference(row.choice_id, decision, now, read))
        # A signal that already counts keeps its quote, since the review does not show the new one.
        labels[row.choice_id] = {name: now.get(name, quote).text for name, quote in read.items()}
    confirmed = select(func.count()).select_from(theirs.where(IS_CONFIRMED).subquery())
    shown = api.LabelBatch(
        revision=digest_of_texts(
            json.dumps(labels), *(one.model_dump_json() for one in differences)
        ),
        differences=differences,
        agreeing=len(labels) - len(differences),
        more=more,
        confirmed=db.execute(confirmed).scalar_one(),
    )
    return _Batch(shown, labels)


def _difference(
    choice_id: int, decision: PastDecision, now: Mapping[str, Quote], read: Mapping[str, Quote]
) -> api.LabelDifference:
    return api.LabelDifference(
        choice_id=choice_id,
        question=shorten(decision.question, 120),
        choice=shorten(decision.choice, 120),
        reason=shorten(decision.reason, 400),
        added=_only_in(read, now),
        removed=_only_in(now, read),
    )


def _only_in(these: Mapping[str, Quote], others: Mapping[str, Quote]) -> list[api.Label]:
    return [
        api.Label(signal=one.name, weighs=one.weighs, quote=these[one.name].text)
        for one in SIGNALS
        if one.name in these and one.name not in others
    ]
