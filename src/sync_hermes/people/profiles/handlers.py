"""Handlers that read a profile, take feedback on it, and score texts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Select, select, text

from sync_hermes.access.audit.log import OK
from sync_hermes.access.audit.tables import IS_PROFILE_READ, audit_log
from sync_hermes.access.call import Call, Handler, followed_by, handles
from sync_hermes.api import profiles as api
from sync_hermes.core.errors import NotFound
from sync_hermes.core.sql import page_of, upsert
from sync_hermes.people.precedents.search import PrecedentSearch
from sync_hermes.people.profiles import corrections, store
from sync_hermes.people.profiles.building import build_profile
from sync_hermes.people.profiles.situation import focus
from sync_hermes.people.profiles.tables import feedback
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader


def handlers(
    reader: TextReader,
    search: PrecedentSearch,
    corrected: Callable[[Call], None],
    drop_answers: Callable[[Call], None],
) -> list[Handler]:
    """`corrected` refreshes the other data that depends on the signals of the call's person.

    `drop_answers` deletes that person's stored replies, which may contain a withdrawn quote.
    """
    withdraw = followed_by(drop_answers, handles(api.WITHDRAW_QUOTE, corrections.withdraw_quote))
    return [
        handles(api.GET_PROFILE, partial(get_profile, reader, search), together=read_profiles),
        handles(api.SUBMIT_FEEDBACK, submit_feedback),
        handles(api.LIST_FEEDBACK, list_feedback),
        followed_by(corrected, handles(api.DISPUTE_SIGNAL, corrections.dispute_signal)),
        followed_by(corrected, withdraw),
        handles(api.LIST_CORRECTIONS, corrections.list_corrections),
        followed_by(corrected, handles(api.UNDO_CORRECTION, corrections.undo_correction)),
        handles(api.SCORE_TEXTS, partial(score_texts, reader)),
    ]


def read_profiles(calls: Sequence[Call]) -> list[bytes]:
    """Serves a batch of reads. A `read_id` is the id of its audit row, which has the revision."""
    stored = store.load(calls[0].db, {call.person.id for call in calls})
    replies = []
    for call in calls:
        revision, body = stored.get(call.person.id) or store.Written.of(
            build_profile(call.person.handle, [], [], {})
        )
        call.target.object_id = revision
        replies.append(
            b'{"read_id":"%b","precedents":[],"situation":null,%b' % (call.id.encode(), body[1:])
        )
    return replies


def get_profile(
    reader: TextReader, search: PrecedentSearch, call: Call, query: api.ProfileQuery
) -> api.Profile | bytes:
    [reply] = read_profiles([call])
    if not query.situation:
        return reply
    profile = api.Profile.model_validate_json(reply)
    message, profile.precedents, near = search.find(call.db, call.person.id, query.situation)
    focus(profile, reader.category_of(query.situation, message.vector), near)
    return profile


def score_texts(reader: TextReader, call: Call, given: api.Texts) -> api.ScoredTexts:
    scores = reader.scores(given.texts, call.progress).round(6).tolist()
    return api.ScoredTexts(texts=[dict(zip(NAMES, row, strict=True)) for row in scores])


def submit_feedback(call: Call, new: api.NewFeedback) -> api.Feedback:
    own_read = select(audit_log.c.id).where(
        audit_log.c.id == new.read_id,
        text(IS_PROFILE_READ),
        audit_log.c.outcome == OK,
        audit_log.c.person_id == call.person.id,
    )
    if call.db.scalar(own_read) is None:
        raise NotFound("No read of your profile has that read_id. Send the one that came with it.")
    call.target.object_id = new.read_id
    given = {"person_id": call.person.id, "given_at": call.at}
    # Sending the same thumb again without a comment keeps the earlier comment.
    before = call.db.execute(select(feedback).where(feedback.c.read_id == new.read_id)).first()
    comment = new.comment or (before.comment if before and before.useful == new.useful else None)
    upsert(call.db, feedback, ["read_id"], [{**new.model_dump(), **given, "comment": comment}])
    stored = call.db.execute(_with_reads().where(feedback.c.read_id == new.read_id))
    return api.Feedback(**stored.mappings().one())


def list_feedback(call: Call, query: api.FeedbackQuery) -> api.FeedbackList:
    theirs = _with_reads().where(feedback.c.person_id == call.person.id)
    listed = theirs.order_by(feedback.c.given_at.desc())
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.FeedbackList(feedback=[api.Feedback(**row) for row in rows], total=total)


def _with_reads() -> Select[*tuple[Any, ...]]:
    return (
        select(
            *feedback.c["read_id", "useful", "comment", "given_at"],
            audit_log.c.at.label("read_at"),
            audit_log.c.object_id.label("revision"),
        )
        .join_from(feedback, audit_log, audit_log.c.id == feedback.c.read_id)
        .where(text(IS_PROFILE_READ))
    )
