"""Finds precedents, with an index for each person that is cached until their decisions change."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, select

from sync_hermes.api.precedents import Precedent
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.language.embedder import DIMENSIONS, Embedder
from sync_hermes.core.sql import run_on_driver
from sync_hermes.people.choices.sides import is_plain_reply
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.precedents.index import Index
from sync_hermes.people.precedents.messages import Message, read_message
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.precedents.store import choices_of, dilemmas_of
from sync_hermes.people.precedents.tables import reason_vectors
from sync_hermes.people.precedents.wording import shown
from sync_hermes.people.signals.store import STORED_FLOAT, reasons_of, vectors_in
from sync_hermes.people.signals.tables import scenario_readings

_MOST_CACHED = 50_000  # Cached decisions, at about 4 kB each. The latest index is never evicted.
_NO_VECTOR = np.zeros(DIMENSIONS, STORED_FLOAT).tobytes()


class Found(NamedTuple):
    message: Message
    precedents: list[Precedent]
    near: list[tuple[PastDecision, float]]  # Up to twenty, each with its nearness.


class PrecedentSearch:
    """Safe to share between threads."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._cache: OrderedDict[int, tuple[str, Index]] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, db: Connection, person_id: int, text: str) -> Found:
        return find_in(self._index(db, person_id), read_message(self._embedder, text))

    def find_for_question(
        self,
        db: Connection,
        person_id: int,
        question: str,
        options: Sequence[str],
        scenario_id: int | None,
    ) -> list[Precedent]:
        """Finds precedents for a question, leaving out the person's own answer to that scenario."""
        message = read_question(self._embedder, question, options)
        return find_in(self._index(db, person_id), message, scenario_id).precedents

    def most_telling(self, db: Connection, person_id: int) -> list[Precedent]:
        index = self._index(db, person_id)
        return [shown(index.decisions[row], (), []) for row in index.most_telling]

    def _index(self, db: Connection, person_id: int) -> Index:
        # Read the revision first. If a write follows, the index is newer than its revision, which
        # only costs one extra rebuild.
        asked = "SELECT revision FROM history_revisions WHERE person_id = ?"
        [[revision]] = run_on_driver(db, asked, [person_id]) or [(None,)]
        with self._lock:
            cached_revision, index = self._cache.get(person_id, (None, None))
            if index and cached_revision == revision:
                self._cache.move_to_end(person_id)
                return index
            self._cache.pop(person_id, None)
        decisions = choices_of(db, [person_id])[person_id]
        index = build_index(db, person_id, decisions + dilemmas_of(db, [person_id])[person_id])
        if revision:
            self._add_to_cache(person_id, revision, index)
        return index

    def _add_to_cache(self, person_id: int, revision: str, index: Index) -> None:
        with self._lock:
            self._cache[person_id] = revision, index
            count = sum(len(one.decisions) + 1 for _, one in self._cache.values())
            while count > _MOST_CACHED and len(self._cache) > 1:
                count -= len(self._cache.popitem(last=False)[1][1].decisions) + 1


def read_question(embedder: Embedder, question: str, options: Sequence[str]) -> Message:
    """Reads a question as a message that calls for a decision, adding options that name a topic."""
    subjects = sorted(option for option in options if not is_plain_reply(option, options))
    message = read_message(embedder, " ".join([question, ", ".join(subjects)]).strip())
    return message._replace(calls_for_a_decision=1.0)


def find_in(index: Index, message: Message, but_scenario_id: int | None = None) -> Found:
    near, decisions = index.near(message), index.decisions
    if but_scenario_id:
        near = [one for one in near if decisions[one.row].scenario_id != but_scenario_id]
    precedents = [
        shown(decisions[row], message.terms, [decisions[other].id for other in sorted(others)])
        for row, others in index.first_five(near).items()
    ]
    return Found(message, precedents, [(decisions[row], nearness) for row, nearness in near])


def build_index(db: Connection, person_id: int, decisions: Sequence[PastDecision]) -> Index:
    """Builds an index of the given decisions, which may be only some of the person's."""
    answered = (
        select(scenarios.c.id, scenarios.c.category, scenario_readings.c.vector)
        .select_from(choices.join(scenarios).join(scenario_readings))
        .where(choices.c.person_id == person_id)
    )
    categories, questions = {}, {}
    for id_, category, vector in db.execute(answered):
        categories[id_], questions[id_] = category, vector
    stored = select(reason_vectors.c.digest, reason_vectors.c.vector).filter_by(person_id=person_id)
    reasons = {row.digest: row.vector for row in db.execute(stored)}
    read = {reason.choice_id: reason for reason in reasons_of(db, person_id)}

    def with_signals(one: PastDecision) -> PastDecision:
        if not (reason := read.get(one.choice_id or 0)):
            return one._replace(category=categories.get(one.scenario_id))
        quotes = {name: quote.text for name, quote in reason.quotes.items()}
        return one._replace(category=reason.scenario_info.category, signals=quotes)

    ordered = sorted(map(with_signals, decisions), key=lambda one: one.decided_at)
    of_questions = (questions.get(one.scenario_id, _NO_VECTOR) for one in ordered)
    of_reasons = (reasons.get(digest_of_texts(one.text_to_embed), _NO_VECTOR) for one in ordered)
    return Index(ordered, vectors_in(b"".join(of_questions)), vectors_in(b"".join(of_reasons)))
