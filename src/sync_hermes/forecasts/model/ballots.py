"""Scenarios and choices, as the forecaster reads them."""

from collections import Counter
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
    """Each scenario's votes as far as they fill groups of five, and all those of one person.

    A forecast made from these does not move when one colleague votes, only when a group is full.
    """
    cast = Counter(vote.ballot.scenario_id for vote in votes)
    room = {scenario: count - count % GROUP for scenario, count in cast.items()}
    kept = []
    for vote in votes:
        room[vote.ballot.scenario_id] -= 1
        if room[vote.ballot.scenario_id] >= 0 or vote.person_id == but_of:
            kept.append(vote)
    return kept
