"""Indexes a team's votes in memory, in the order in which they were cast."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import DIMENSIONS, Vectors
from sync_hermes.people.forecasts.model.appeal import appeal_of
from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Indices, Option, Vote
from sync_hermes.people.signals.catalog import NAMES

MAX_OPTIONS = 200

_USUAL_OPTIONS = 5
_ALIKE_SCENARIOS = 80


class Columns(NamedTuple):
    """A column is one option of one scenario. Scenarios and labels are numbered as they come."""

    scenario: Indices
    label: Indices
    meaning: Vectors
    stances: Floats
    appeal: Floats


class Alike(NamedTuple):
    """The scenarios most similar to a ballot, with their similarity to it and to each other."""

    scenarios: Indices
    to_ballot: Floats
    to_each_other: Floats
    closeness: Floats  # The cosine of every scenario's embedding to the ballot's.


@dataclass
class Past:
    """One person's votes."""

    columns: "array[int]" = field(default_factory=lambda: array("q"))
    times: "array[float]" = field(default_factory=lambda: array("d"))
    # (scenario number, signals) for each vote whose rationale shows a signal.
    reasons: list[tuple[int, tuple[str, ...]]] = field(default_factory=list)


class VoteIndex:
    """The votes added so far. No result depends on a vote that is added later."""

    def __init__(self, votes: Iterable[Vote] = ()) -> None:
        self.pasts: dict[int, Past] = defaultdict(Past)
        # For each scenario, its (person id, column) pairs.
        self.voters: list[list[tuple[int, int]]] = []
        self.tallies = array("d")  # By column.
        self._ballots: list[Ballot] = []
        self._numbers: dict[int | None, int] = {}
        self._offered: list[dict[str, int]] = []  # For each scenario, each label's column.
        self._ahead: list[int] = []  # For each scenario, the column count before its first vote.
        self._options: list[tuple[int, Option]] = []  # For each column, its scenario and option.
        self._labels: dict[str, int] = {}
        self._written_in: Counter[str] = Counter()
        self._first_written: dict[str, Option] = {}
        self._columns = self._as_columns([])
        self._topics: Vectors | None = None
        self._alike: dict[int, Alike] = {}
        for vote in votes:
            self.add(vote)

    def add(self, vote: Vote) -> None:
        if vote.ballot.scenario_id not in self._numbers:
            self._open(vote.ballot)
        scenario, label = self._numbers[vote.ballot.scenario_id], vote.option.label
        column = self._offered[scenario].get(label)
        if column is None or not (vote.ballot.options or self.tallies[column]):
            column = self._write_in(scenario, vote.option)
        self.tallies[column] += 1
        self.voters[scenario].append((vote.person_id, column))
        past = self.pasts[vote.person_id]
        past.columns.append(column)
        past.times.append(vote.at)
        if vote.signals:
            past.reasons.append((scenario, vote.signals))

    def number_of(self, ballot: Ballot) -> int:
        """Returns a scenario's number, or the next free number if it has no votes."""
        return self._numbers.get(ballot.scenario_id, len(self._ballots))

    def labels_of(self, options: Sequence[Option]) -> Indices:
        return np.array([self._labels.get(option.label, -1) for option in options], np.intp)

    def options_of(self, ballot: Ballot) -> tuple[Option, ...]:
        """Returns the stated options, or else those chosen so far and the team's usual answers."""
        if ballot.options:
            return ballot.options
        if ballot.scenario_id not in self._numbers:
            return self._usual_options()
        offered = self._offered[self.number_of(ballot)].values()
        return tuple(self._options[column][1] for column in offered)[:MAX_OPTIONS]

    def is_known_without(self, vote: Vote) -> bool:
        """Whether the vote's option would be among `options_of` even without this vote."""
        scenario = self.number_of(vote.ballot)
        column = self._offered[scenario][vote.option.label]
        return column < self._ahead[scenario] or self.tallies[column] > 1

    @property
    def columns(self) -> Columns:
        if new := self._options[len(self._columns.scenario) :]:
            parts: Iterable[Any] = zip(self._columns, self._as_columns(new), strict=True)
            self._columns = Columns(*(np.concatenate(part) for part in parts))
        return self._columns

    def alike(self, ballot: Ballot) -> Alike:
        number = self.number_of(ballot)
        if number == len(self._ballots):
            return self._find_alike(ballot, number)
        if number not in self._alike:
            self._alike[number] = self._find_alike(self._ballots[number], number)
        return self._alike[number]

    def _as_columns(self, offered: Sequence[tuple[int, Option]]) -> Columns:
        scenarios = np.array([scenario for scenario, _ in offered], np.intp)
        options = [option for _, option in offered]
        appeal = np.array([appeal_of(self._ballots[at], option) for at, option in offered])
        labels = self.labels_of(options)
        return Columns(scenarios, labels, meanings_of(options), stances_of(options), appeal)

    def _find_alike(self, ballot: Ballot, number: int) -> Alike:
        topic = _topic_of(ballot)
        known = np.zeros((0, len(topic)), np.float32) if self._topics is None else self._topics
        new = [_topic_of(each) for each in self._ballots[len(known) :]]
        self._topics = topics = np.vstack([known, *new]) if new else known
        numbers = np.arange(len(topics))
        likeness = _likeness(topics @ topic, numbers - number)
        ranked = np.argsort(-likeness, kind="stable")
        near = ranked[ranked != number][:_ALIKE_SCENARIOS]
        among = _likeness(topics[near] @ topics[near].T, near[:, None] - near)
        closeness = (topics[:, :DIMENSIONS] @ ballot.meaning).astype(float)
        return Alike(near, likeness[near], among, closeness)

    def _open(self, ballot: Ballot) -> None:
        options = self.options_of(ballot)
        self._numbers[ballot.scenario_id] = len(self._ballots)
        self._ballots.append(ballot)
        self._offered.append({})
        self.voters.append([])
        self._alike.clear()
        for option in options:
            self._offer(len(self._ballots) - 1, option)
        self._ahead.append(len(self._options))

    def _offer(self, scenario: int, option: Option) -> int:
        if option.label not in self._offered[scenario]:
            self._labels.setdefault(option.label, len(self._labels))
            self._offered[scenario][option.label] = len(self._options)
            self._options.append((scenario, option))
            self.tallies.append(0)
        return self._offered[scenario][option.label]

    def _write_in(self, scenario: int, option: Option) -> int:
        self._written_in[option.label] += 1
        self._first_written.setdefault(option.label, option._replace(stances=()))
        return self._offer(scenario, option)

    def _usual_options(self) -> tuple[Option, ...]:
        common = self._written_in.most_common(_USUAL_OPTIONS)
        return tuple(self._first_written[label] for label, scenarios in common if scenarios > 1)


def meanings_of(options: Sequence[Option]) -> Vectors:
    return np.array([option.meaning for option in options], np.float32).reshape(-1, DIMENSIONS)


def stances_of(options: Sequence[Option]) -> Floats:
    stands = [[name in option.stances for name in NAMES] for option in options]
    return np.array(stands, float).reshape(-1, len(NAMES))


def _topic_of(ballot: Ballot) -> Vectors:
    return np.concatenate([ballot.meaning, ballot.spelling])


def _likeness(of_text: Vectors, scenarios_apart: Indices) -> Floats:
    """Adds a bonus for scenarios that are close in time, since they often go the same way."""
    likeness: Floats = 0.9 * of_text + 0.15 * np.exp(-np.abs(scenarios_apart) / 5)
    return likeness
