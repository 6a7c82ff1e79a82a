"""Finds, with no language model, the decisions that a later message takes back.

Likeness alone proves nothing, since an office in Lisbon does not reverse one in Berlin. The later
message must also sound like a change of mind. Else both stay, each with its date.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.chats.classifier import (
    Judgment,
    judge_clauses,
    shipped_weights,
    words_and_pairs_of,
)

_DECIDES = 0.3  # Lower than for a draft, so that a reversal finds what it means and no other.
_WORTH_SPLITTING = 0.02  # The `takes_back` from which a statement is judged clause by clause.
_SURE, _POSSIBLE = 0.4, 0.15
_ALIKE, _ALIKE_WITH_A_NAME = 0.45, 0.3
_MOST_NAMING = 4  # A word in more statements than this does not point to one of them.
_MOST_JUDGED = 500
_JUST_BEFORE = 3  # How many of the person's paragraphs back a bare "scratch that" can reach.


class Statement(NamedTuple):
    source: str
    chat: int | None  # None for a draft from an earlier run.
    place: int
    text: str
    judgment: Judgment


def sources_taken_back(statements: Sequence[Statement], embedder: Embedder) -> set[str]:
    """The statements must be in the order in which they were made."""
    cues, names = _cues(statements, embedder), _names(statements)
    vectors = np.array([one.judgment.vector for one in statements])
    standing: list[int] = []
    gone = set()
    for at, later in enumerate(statements):
        weakest_cue, cue = cues.get(at, (0, 0))
        if standing and max(cue, later.judgment.takes_back) >= _POSSIBLE:
            likeness = dict(zip(standing, (vectors[standing] @ vectors[at]).tolist(), strict=True))
            meant = [
                one
                for one, alike in likeness.items()
                if alike >= (_ALIKE_WITH_A_NAME if names[one] & names[at] else _ALIKE)
                and (later.chat or statements[one].chat)  # Two drafts were compared when filed.
            ]
            # "Scratch that" names no subject. With "make it shorter" after it, it is about a task.
            stands_alone = weakest_cue >= _POSSIBLE or later.judgment.decides >= _DECIDES
            if cue >= _SURE and stands_alone and not meant:
                meant = [one for one in standing if _follows(later, statements[one])][-1:]
            if meant:
                standing.remove(earlier := max(meant, key=likeness.__getitem__))
                gone.add(statements[earlier].source)
        if later.chat is None or later.judgment.decides >= _DECIDES:
            standing.append(at)
    return gone


def _follows(later: Statement, earlier: Statement) -> bool:
    return later.chat == earlier.chat and 0 < later.place - earlier.place <= _JUST_BEFORE


def _cues(statements: Sequence[Statement], embedder: Embedder) -> dict[int, tuple[float, float]]:
    """The least and the most that a clause of each statement sounds like a change of mind."""
    places = [
        at for at, one in enumerate(statements) if one.judgment.takes_back >= _WORTH_SPLITTING
    ]
    places = sorted(places, key=lambda at: -statements[at].judgment.takes_back)[:_MOST_JUDGED]
    clauses = judge_clauses(embedder, [statements[at].text for at in places])
    odds = ([one.judgment.is_a_retraction for one in its] for its in clauses)
    return {at: (min(its), max(its)) for at, its in zip(places, odds, strict=True) if its}


def _names(statements: Sequence[Statement]) -> list[set[str]]:
    """Each statement's words that are rare in general and among these, such as a product's name."""
    known = shipped_weights().rows
    rare = [
        {one for one in words_and_pairs_of(its.text) if one.isalpha() and one not in known}
        for its in statements
    ]
    counts = Counter(word for its in rare for word in its)
    return [{word for word in its if counts[word] <= _MOST_NAMING} for its in rare]
