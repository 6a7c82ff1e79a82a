"""Scenarios and choices, as the forecaster reads them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.text import fold
from sync_hermes.language.embedder import Vectors

Floats = NDArray[Any]  # Of either width.
Indices = NDArray[np.intp]

GROUP = 5

_LETTER_BUCKETS = 1024
_RUN = np.array([1, 263, 69_191, 18_197_209])  # Hashes four letters.


class Option(NamedTuple):
    text: str
    label: str  # Equal for two spellings of one option.
    meaning: Vectors
    stances: tuple[str, ...]  # The signals that it stands for.

    @classmethod
    def of(cls, text: str, meaning: Vectors, stances: Iterable[str] = ()) -> "Option":
        return cls(text, fold(text), meaning, tuple(stances))


class Ballot(NamedTuple):
    scenario_id: int | None  # None for a question that nobody has answered.
    meaning: Vectors
    spelling: Vectors
    options: tuple[Option, ...]  # Only those stated.


class Vote(NamedTuple):
    choice_id: int
    person_id: int
    ballot: Ballot
    option: Option
    at: float  # In seconds since 1970.
    signals: tuple[str, ...] = ()  # Those of its rationale.


def place_of(option: Option, options: Sequence[Option]) -> int | None:
    return next((at for at, one in enumerate(options) if one.label == option.label), None)


def spelling_of(text: str) -> Vectors:
    """A unit vector of the text's runs of letters: names and scripts that an embedding blurs."""
    letters = np.array([*map(ord, f"  {fold(text)}  ")])
    present = np.zeros(_LETTER_BUCKETS, np.float32)
    present[np.convolve(letters, _RUN, "valid") % 1_000_003 % _LETTER_BUCKETS] = 1
    return present / np.float32(np.linalg.norm(present))


def in_whole_groups(votes: Sequence[Vote], but_of: int | None = None) -> list[Vote]:
    """All of one person's votes, and the others' as far as they fill groups of five in a scenario.

    A forecast made from these does not move when one colleague votes, only when a group is full.
    Groups fill in the order of recording, which nobody can set. An answer that was written in is
    someone's own words, and counts only if a group's worth of them is the same.
    """
    cast = defaultdict(list)
    for vote in votes:
        if vote.person_id != but_of:
            cast[vote.ballot.scenario_id].append(vote)
    grouped = [
        vote
        for theirs in cast.values()
        for vote in sorted(theirs, key=lambda one: one.choice_id)[: len(theirs) // GROUP * GROUP]
    ]
    taken = Counter(vote.option.label for vote in grouped)
    kept = {v.choice_id for v in grouped if v.ballot.options or taken[v.option.label] >= GROUP}
    return [vote for vote in votes if vote.person_id == but_of or vote.choice_id in kept]
