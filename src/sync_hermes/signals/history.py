"""The evidence about people, as the statistics see it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sync_hermes.language.embedder import Vectors
from sync_hermes.signals.sentences import Sentences


class Setting(NamedTuple):
    """A scenario, with what was read from it."""

    id: int
    team_id: int
    ref: str
    question: str
    category: str | None
    stances: Mapping[str, list[str]]


class Placed(NamedTuple):
    """Where a scenario lies among others, by meaning."""

    inferred_category: str | None
    vector: Vectors


class Quote(NamedTuple):
    text: str
    strength: float


class Reason(NamedTuple):
    """A rationale that shows at least one signal."""

    person_id: int
    setting: Setting
    choice: str
    quotes: dict[str, Quote]  # By signal.
    choice_id: int
    decided_at: datetime
    dated: bool  # If not, `decided_at` is only when the choice was recorded.


class Pick(NamedTuple):
    setting: Setting
    choice: str
    choice_id: int
    decided_at: datetime
    dated: bool


class TeamHistory(NamedTuple):
    settings: dict[int, Setting]
    reasons: list[Reason]
    tallies: dict[int, Counter[str]]  # By scenario, where an option stands for a signal.


def distinct(reasons: Iterable[Reason]) -> list[Reason]:
    """In history order. A sentence that a person repeats is one reason, as of its last use."""
    said: dict[tuple[int, str], Sentences] = defaultdict(Sentences)
    kept = []
    for reason in sorted(reasons, key=lambda one: (one.decided_at, one.choice_id), reverse=True):
        quotes = reason.quotes.items()
        if new := {name: q for name, q in quotes if said[reason.person_id, name].add(q.text)}:
            kept.append(reason._replace(quotes=new))
    return kept[::-1]
