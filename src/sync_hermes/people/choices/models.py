"""The values that pass between planning, storing and the learners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from sync_hermes.api.choice_table import BadRow, Mark
from sync_hermes.api.choices import Lookalike


class Scenario(NamedTuple):
    ref: str
    question: str | None = None
    context: str = ""
    category: str | None = None
    options: tuple[str, ...] = ()

    @staticmethod
    def of(row: Any) -> "Scenario":
        return Scenario(row.ref, row.question, row.context, row.category, tuple(row.options))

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

    @staticmethod
    def of(row: Any) -> "Answer":
        said = (row.choice, row.first_choice, row.rationale, tuple(row.moved_by))
        return Answer(*said, row.decided_at, row.dated)


class Stored(NamedTuple):
    scenario: Scenario
    answers: dict[str, Answer]  # By folded handle.


@dataclass
class Plan:
    """What recording an input would do. Answers are keyed by folded handle and scenario ref."""

    # Maps each folded handle to its first spelling.
    people: dict[str, str] = field(default_factory=dict)
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    changed_scenarios: set[str] = field(default_factory=set)
    writes: dict[tuple[str, str], Answer] = field(default_factory=dict)
    replaced: list[tuple[str, str]] = field(default_factory=list)
    unchanged: int = 0
    outdated: int = 0  # Unchanged rows that differ from a later stored choice.
    # Unchanged rows that match the stored choice.
    repeated: set[tuple[str, str]] = field(default_factory=set)
    # Rows that count only once their person accepts them.
    pending: dict[tuple[str, str], Answer] = field(default_factory=dict)
    # Pending rows that would not replace the stored choice.
    needless: set[tuple[str, str]] = field(default_factory=set)
    reworded: set[str] = field(default_factory=set)
    earliest: datetime | None = None  # The earliest date among the choices written and replaced.
    bad_rows: list[BadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    newcomers: list[str] = field(default_factory=list)
    lookalikes: list[Lookalike] = field(default_factory=list)


class RecordFlags(NamedTuple):
    """How the caller wants an input to be recorded. `api.NewChoices` describes each."""

    skip_bad: bool
    reword: bool
    on_purpose: bool = False  # Record a choice even if it was deleted earlier.
    names: Mapping[str, str] = {}
    check_names: bool = False


Pair = tuple[int, int]  # (person id, scenario id)


@dataclass
class Change:
    """What was written or deleted in one team."""

    team_id: int
    # Has an entry for every choice written.
    rationales: dict[Pair, str] = field(default_factory=dict)
    replaced: list[Pair] = field(default_factory=list)
    deleted: list[Pair] = field(default_factory=list)
    changed_scenario_ids: set[int] = field(default_factory=set)
    # The earliest date among the choices written, replaced or deleted.
    earliest: datetime | None = None
    reread: bool = False  # True if no choice changed, only the method of reading them.
    # Choices that were recorded again, unchanged.
    repeated: list[Pair] = field(default_factory=list)
    # `EditionLearner` runs first, and fills in these two for the other learners.
    # Earlier choices whose published vote was added, changed or removed.
    published: set[Pair] = field(default_factory=set)
    # Scenarios whose published category and date are to be refreshed.
    redescribed: set[int] = field(default_factory=set)

    @property
    def pairs(self) -> list[Pair]:
        return [*self.rationales, *self.deleted]


class Learner(Protocol):
    """Updates data that is derived from choices, within the call that changes the choices."""

    def study(self, plan: Plan) -> None:
        """Does slow work, such as embedding, before the tenant's lock is taken."""

    def learn(self, change: Change) -> None: ...


class Learners(NamedTuple):
    """Runs several learners in order."""

    each: Sequence[Learner]

    def study(self, plan: Plan) -> None:
        for learner in self.each:
            learner.study(plan)

    def learn(self, change: Change) -> None:
        for learner in self.each:
            learner.learn(change)
