"""Scenarios and choices, as the forecaster reads them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import Vectors
from sync_hermes.core.text import fold

Floats = NDArray[Any]  # float32 or float64.
Indices = NDArray[np.intp]

FEWEST_VOTES = 5

_LETTER_BUCKETS = 1024
_RUN = np.array([1, 263, 69_191, 18_197_209])  # Hashes a run of four letters.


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
    options: tuple[Option, ...]  # The stated options only.


class Vote(NamedTuple):
    choice_id: int
    person_id: int
    ballot: Ballot
    option: Option
    at: float  # In seconds since 1970.
    signals: tuple[str, ...] = ()  # The signals in its rationale.


def place_of(option: Option, options: Sequence[Option]) -> int | None:
    return next((at for at, one in enumerate(options) if one.label == option.label), None)


def spelling_of(text: str) -> Vectors:
    """Returns a unit vector of character 4-grams, for names and scripts that an embedding blurs."""
    letters = np.array([*map(ord, f"  {fold(text)}  ")])
    present = np.zeros(_LETTER_BUCKETS, np.float32)
    present[np.convolve(letters, _RUN, "valid") % 1_000_003 % _LETTER_BUCKETS] = 1
    return present / np.float32(np.linalg.norm(present))


def safe_to_use(votes: Sequence[Vote], but_of: int | None = None) -> list[Vote]:
    """Returns all votes of `but_of`, and others' votes in scenarios where at least five voted.

    All votes in such a scenario count, or subtracting from the totals would reveal the rest. But a
    written-in answer is someone's own words, and counts only if five votes have it.
    """
    others = [vote for vote in votes if vote.person_id != but_of]
    cast = Counter(vote.ballot.scenario_id for vote in others)
    others = [vote for vote in others if cast[vote.ballot.scenario_id] >= FEWEST_VOTES]
    taken = Counter(vote.option.label for vote in others)
    kept = {
        v.choice_id for v in others if v.ballot.options or taken[v.option.label] >= FEWEST_VOTES
    }
    return [vote for vote in votes if vote.person_id == but_of or vote.choice_id in kept]
