"""Scenarios and choices as recording sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from sync_hermes.api.choice_table import BadRow


class Scenario(NamedTuple):
    ref: str
    question: str | None = None
    context: str = ""
    category: str | None = None
    options: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        return self.question or self.ref


class Answer(NamedTuple):
    """One person's choice in one scenario."""

    choice: str
    first_choice: str | None
    rationale: str
    moved_by: tuple[str, ...]
    decided_at: datetime
    dated: bool


class Stored(NamedTuple):
    scenario: Scenario
    answers: dict[str, Answer]  # By folded handle.


@dataclass
class Plan:
    """What recording an input would do. Answers are keyed by folded handle and scenario ref."""

    people: dict[str, str] = field(default_factory=dict)  # Folded handle: as first spelt.
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    changed_scenarios: set[str] = field(default_factory=set)
    writes: dict[tuple[str, str], Answer] = field(default_factory=dict)
    replaced: list[tuple[str, str]] = field(default_factory=list)
    unchanged: int = 0
    outdated: int = 0  # Of those, the ones that differ from a later choice.
    earliest: datetime | None = None  # Of the choices written, and of those that they replace.
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Pair = tuple[int, int]  # A person's id and a scenario's.


@dataclass
class Change:
    """What was written or deleted in one team."""

    team_id: int
    rationales: dict[Pair, str] = field(default_factory=dict)  # Of every choice written.
    replaced: list[Pair] = field(default_factory=list)
    deleted: list[Pair] = field(default_factory=list)
    changed_scenario_ids: set[int] = field(default_factory=set)
    earliest: datetime | None = None  # Of the choices written, replaced or deleted.
    reread: bool = False  # Nothing changed but how choices are read.

    @property
    def pairs(self) -> list[Pair]:
        return [*self.rationales, *self.deleted]


class Learner(Protocol):
    """Keeps what is derived from choices current, within the call that changes them."""

    def study(self, plan: Plan) -> None:
        """Does the slow part ahead, while the store is not locked."""

    def learn(self, change: Change) -> None: ...


class Learners(NamedTuple):
    """Several as one, in their order."""

    each: Sequence[Learner]

    def study(self, plan: Plan) -> None:
        for learner in self.each:
            learner.study(plan)

    def learn(self, change: Change) -> None:
        for learner in self.each:
            learner.learn(change)
