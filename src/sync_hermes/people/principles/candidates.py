"""Adds a stated or proposed principle, and checks for duplicates and limits."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Row, func, insert, select

from sync_hermes.access.call import Call
from sync_hermes.api import principles as api
from sync_hermes.api.principles import Status, Verdict
from sync_hermes.core.errors import Conflict
from sync_hermes.core.ids import new_id
from sync_hermes.core.language.embedder import Vectors
from sync_hermes.core.language.terms import overlap
from sync_hermes.core.text import fold
from sync_hermes.people.precedents.messages import subjects_of
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.principles import store
from sync_hermes.people.principles.tables import judgments, principles
from sync_hermes.people.signals.store import STORED_FLOAT, vectors_in

# Cosine thresholds. A model that is asked again rewords a rule, but quotes the same choices.
_SAME_MEANING = 0.8
_SAME_SUBJECT = 0.45
_SHARED_CHOICES = 2


class Candidate(NamedTuple):
    text: str
    vector: Vectors
    quotes: Mapping[int, tuple[PastDecision, str]]  # Verified quotes, by choice id.


def repeated_by(call: Call, proposal: Candidate) -> Row[*tuple[Any, ...]] | None:
    """Returns the principle that the proposal duplicates, if any, preferring a dropped one."""
    rows = store.rows_of(call.db, call.person.id)
    quoted = defaultdict(set)
    for principle_id, choice_id in call.db.execute(
        select(judgments.c.principle_id, judgments.c.choice_id)
        .join(principles)
        .where(principles.c.person_id == call.person.id, judgments.c.judged_by == store.EVIDENCE)
    ):
        quoted[principle_id].add(choice_id)
    for row in sorted(rows, key=lambda row: row.status != Status.DROPPED):
        likeness = _likeness(proposal, row)
        shared = len(quoted[row.id] & proposal.quotes.keys())
        is_repeat = shared >= _SHARED_CHOICES and likeness >= _SAME_SUBJECT
        # Embeddings confuse a rule with its opposite, so alone they match only dropped principles.
        if row.status == Status.DROPPED:
            is_repeat |= likeness >= _SAME_MEANING or shared == len(proposal.quotes)
        if is_repeat or same_words(row.text, proposal.text):
            return row
    return None


def same_words(one: str, other: str) -> bool:
    return fold(one).rstrip(".") == fold(other).rstrip(".")


def has_room(call: Call, status: Status) -> bool:
    counted = select(func.count()).select_from(principles).filter_by(person_id=call.person.id)
    most = api.MOST_CONFIRMED if status is Status.CONFIRMED else api.MOST_PROPOSED
    return call.db.execute(counted.filter_by(status=status)).scalar_one() < most


def check_room(call: Call, status: Status) -> None:
    if has_room(call, status):
        return
    if status is Status.CONFIRMED:
        raise Conflict(f"A person can hold {api.MOST_CONFIRMED} principles. Drop one first.")
    raise Conflict(
        f"{api.MOST_PROPOSED} proposals wait already. Make no more until they are reviewed."
    )


def file_principle(call: Call, new: Candidate, status: Status) -> str:
    """Stores a principle and returns its id. The caller must hold the tenant's lock."""
    check_room(call, status)
    id_, is_stated = new_id(call.clock()), status is Status.CONFIRMED
    call.db.execute(
        insert(principles).values(
            id=id_,
            person_id=call.person.id,
            text=new.text,
            status=status,
            stated=is_stated,
            vector=new.vector.astype(STORED_FLOAT).tobytes(),
            created_at=call.at,
            confirmed_at=call.at if is_stated else None,
            holds_from=store.holds_from(call.db, call.person.id, call.at) if is_stated else None,
            reviewed_at=call.at if is_stated else None,
        )
    )
    evidence = [store.Ruling(id_, one, Verdict.KEPT, quote) for one, quote in new.quotes.values()]
    store.save_rulings(call.db, evidence, store.EVIDENCE, call.at)
    return id_


def _likeness(proposal: Candidate, row: Row[*tuple[Any, ...]]) -> float:
    """Compares embeddings, and also words for non-ASCII text, which the embedder may not know."""
    one, other = subjects_of(np.vstack([proposal.vector, vectors_in(row.vector)]))
    by_words = 0.0 if proposal.text.isascii() else overlap(proposal.text, row.text)
    return max(float(one @ other), by_words)
