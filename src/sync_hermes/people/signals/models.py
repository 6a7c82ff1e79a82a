"""The inputs to the statistics: scenarios, reasons and picks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sync_hermes.people.signals.sentences import Sentences


class ScenarioInfo(NamedTuple):
    """A scenario, with its category and the signals that each option stands for."""

    id: int
    team_id: int
    ref: str
    question: str
    category: str | None
    stances: Mapping[str, list[str]]


class Quote(NamedTuple):
    text: str
    strength: float


class Reason(NamedTuple):
    """A rationale that shows at least one signal."""

    person_id: int
    scenario_info: ScenarioInfo
    choice: str
    quotes: dict[str, Quote]  # By signal.
    choice_id: int
    decided_at: datetime
    dated: bool  # If not, `decided_at` is only when the choice was recorded.


class Pick(NamedTuple):
    scenario_info: ScenarioInfo
    choice: str
    choice_id: int
    decided_at: datetime
    dated: bool


class TeamHistory(NamedTuple):
    scenario_infos: dict[int, ScenarioInfo]
    reasons: list[Reason]
    # Votes by option, for scenarios in which an option stands for a signal.
    tallies: dict[int, Counter[str]]
    unpublished: Collection[int] = ()  # The ids of choices that count for their own person only.


def distinct(reasons: Iterable[Reason]) -> list[Reason]:
    """Returns the reasons oldest first. A repeated sentence counts once, at its last use."""
    said: dict[tuple[int, str], Sentences] = defaultdict(Sentences)
    kept = []
    for reason in sorted(reasons, key=lambda one: (one.decided_at, one.choice_id), reverse=True):
        quotes = reason.quotes.items()
        if new := {name: q for name, q in quotes if said[reason.person_id, name].add(q.text)}:
            kept.append(reason._replace(quotes=new))
    return kept[::-1]
