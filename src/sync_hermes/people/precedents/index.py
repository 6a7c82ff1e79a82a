"""An in-memory index that ranks one person's decisions against a message."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sync_hermes.api.precedents import MOST_PRECEDENTS
from sync_hermes.core.language.embedder import Vectors
from sync_hermes.core.language.terms import overlap, terms_of
from sync_hermes.core.text import fold
from sync_hermes.people.choices.sides import is_plain_reply, sides_of
from sync_hermes.people.precedents.messages import FOREIGN, Message, subjects_of
from sync_hermes.people.precedents.models import PastDecision

# Nearness is the cosine of the embeddings, plus this share of the cosine of the term vectors.
_WORDS_SHARE = 0.3
# The embedder knows little besides English, so shared words weigh more in other languages.
_FOREIGN_WORDS_SHARE = 2.0
# Between similar matches, prefer one with a reason, and a real decision to a dilemma.
_REASON_BONUS, _FULL_REASON_TERMS = 0.1, 8
_HYPOTHETICAL_HANDICAP = 0.05

# If a message calls for a decision and its best match reaches `_NEAREST_FLOOR`, every match that
# reaches `_FLOOR` is returned.
_NEAREST_FLOOR, _FLOOR = 0.25, 0.16
_FOREIGN_NEAREST_FLOOR = 0.2  # Lower, since related non-English texts get lower cosines.
_CALLS_FOR_A_DECISION = 0.35
# Any other message finds only a decision that it almost repeats, or names by a rare word.
_REPEATS = 0.8
_NAMES = 0.75  # The share of the message's term weight that the decision must contain.
_WORDS_OF_A_PHRASE = 3

_CANDIDATES = 20
# Two questions count as the same if both their embeddings and their words are this similar.
_SAME_MEANING, _SHARED_WORDS = 0.8, 0.4
_TELLING_REASON_TERMS = 20


class Match(NamedTuple):
    row: int
    nearness: float


class Index:
    def __init__(
        self, decisions: Sequence[PastDecision], questions: Vectors, reasons: Vectors
    ) -> None:
        """Takes decisions oldest first, with a row in each matrix. Missing vectors are zeros."""
        self.decisions = decisions
        self._meanings = subjects_of(questions + reasons)
        self._questions = questions.astype(np.float16)
        holding = defaultdict(list)
        self._reason_lengths = np.zeros(len(decisions))
        for row, one in enumerate(decisions):
            in_reason = terms_of(one.reason)
            self._reason_lengths[row] = len(in_reason)
            around = " ".join([one.question, one.choice, *one.options, one.category or ""])
            for term in {*in_reason, *terms_of(around)}:
                holding[term].append(row)
        self._rows_with = {term: np.array(rows) for term, rows in holding.items()}
        lengths = np.full(len(decisions), 1e-9)
        for term, rows in self._rows_with.items():
            lengths[rows] += self._weight(term)
        self._lengths = np.sqrt(lengths)
        self._hypothetical = np.array([one.hypothetical for one in decisions], bool)
        self._bonus = (
            _REASON_BONUS * np.minimum(self._reason_lengths / _FULL_REASON_TERMS, 1)
            - _HYPOTHETICAL_HANDICAP * self._hypothetical
            + np.linspace(0, 1e-4, len(decisions))  # In a tie, the newer decision wins.
        )

    def near(self, message: Message) -> list[Match]:
        """Returns up to twenty matches, nearest first."""
        if not (self.decisions and message.terms):
            return []
        shared, whole = self._shared_weight(message.terms)
        meaning = np.max([self._meanings @ subject for subject in message.subjects], axis=0)
        words_share = _WORDS_SHARE + _FOREIGN_WORDS_SHARE * message.foreignness
        nearness = meaning + words_share * shared / (self._lengths * math.sqrt(whole))
        is_near = nearness >= _REPEATS
        if message.rare_terms or len(message.terms) >= _WORDS_OF_A_PHRASE:
            is_named = shared >= _NAMES * whole
            nearness += _WORDS_SHARE * is_named
            is_near |= is_named
        floor = _FOREIGN_NEAREST_FLOOR if message.foreignness >= FOREIGN else _NEAREST_FLOOR
        if message.calls_for_a_decision >= _CALLS_FOR_A_DECISION and nearness.max() >= floor:
            is_near |= nearness >= _FLOOR
        rows = np.flatnonzero(is_near)
        rank = -(nearness + self._bonus)[rows]
        # Keep enough to have twenty left after removing duplicates.
        if len(rows) > 10 * _CANDIDATES:
            first = np.argpartition(rank, 10 * _CANDIDATES)[: 10 * _CANDIDATES]
            rows, rank = rows[first], rank[first]
        distinct: dict[tuple[str, ...], Match] = {}
        for row in rows[np.argsort(rank)].tolist():
            one = self.decisions[row]
            distinct.setdefault((one.question, one.choice, one.reason), Match(row, nearness[row]))
            if len(distinct) == _CANDIDATES:
                break
        return list(distinct.values())

    def first_five(self, near: Sequence[Match]) -> dict[int, list[int]]:
        """Picks up to five matches, and maps each to the picked ones that contradict it.

        A decision is never shown without the newest that went the other way on the same question.
        """
        rows = [match.row for match in near]
        questions = subjects_of(self._questions[rows].astype(np.float32))
        cosines = (questions @ questions.T).tolist()
        differing: dict[int, list[int]] = {}
        chosen: set[int] = set()
        for row, its in zip(rows, cosines, strict=True):
            if len(chosen) == MOST_PRECEDENTS and row not in chosen:
                continue
            others = zip(rows, its, strict=True)
            differing[row] = [it for it, cosine in others if self._differ(row, it, cosine)]
            pair = {row, max(differing[row], default=row)}
            if len(chosen | pair) <= MOST_PRECEDENTS:
                chosen |= pair
        return {
            row: [other for other in differing[row] if other in chosen]
            for row in rows
            if row in chosen
        }

    @cached_property
    def most_telling(self) -> list[int]:
        """Picks five decisions on varied topics, preferring recent ones with longer reasons."""
        worth = np.minimum(self._reason_lengths / _TELLING_REASON_TERMS, 1)
        worth += np.linspace(0, 0.3, len(worth)) - 0.5 * self._hypothetical
        worth[self._reason_lengths == 0] = -np.inf
        likeness, rows = np.zeros(len(worth)), list[int]()
        while len(rows) < MOST_PRECEDENTS and np.isfinite(worth).any():
            rows.append(row := int(np.argmax(worth - likeness)))
            worth[row] = -np.inf
            likeness = np.maximum(likeness, self._meanings @ self._meanings[row])
        return rows

    def _differ(self, row: int, other: int, cosine: float) -> bool:
        one, two = self.decisions[row], self.decisions[other]
        if one.choice == two.choice:
            return False
        sides = sides_of([*one.options, one.choice, two.choice], one.question, bool(one.options))
        if sides[one.choice] and sides[one.choice] == sides[two.choice]:
            return False
        # Each must have been offered the other's choice, or they may be one answer reworded.
        offered_both = one.choice in two.options and two.choice in one.options
        # One word can reverse what Yes or Agree means, so those need the identical question.
        if offered_both and cosine >= _SAME_MEANING and not is_plain_reply(one.choice, one.options):
            return overlap(one.question, two.question) >= _SHARED_WORDS
        return fold(one.question) == fold(two.question) and fold(one.choice) != fold(two.choice)

    def _shared_weight(self, terms: frozenset[str]) -> tuple[np.ndarray, float]:
        """Returns the weight of the terms that each decision has, and that of all the terms."""
        shared, whole = np.zeros(len(self.decisions)), 0.0
        for term in terms:
            whole += (weight := self._weight(term))
            if (rows := self._rows_with.get(term)) is not None:
                shared[rows] += weight
        return shared, whole

    def _weight(self, term: str) -> float:
        """Returns the square of the term's inverse document frequency."""
        return math.log((len(self.decisions) + 1) / (len(self._rows_with.get(term, ())) + 0.5)) ** 2
