"""One team's choices as arrays, without rationales. Every view is computed from this.

The record and the views are cached in the database, so a change to either needs a new `METHOD` in
`app/relearning.py`.
"""

import io
import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.people.editions.batches import SMALL_TEAM, is_divided

Array = NDArray[Any]

OTHER = "(other)"


class Scenario(NamedTuple):
    ref: str
    question: str
    category: str | None
    # The quarter of its first dated choice, so no filter splits its votes. May be empty.
    quarter: str


@dataclass
class TeamRecord:
    """People, scenarios and options are identified by their index in these arrays."""

    # One item per person: the members, and former members whose choices remain.
    ids: Array
    names: list[str | None]  # None for one who has left, or opted out.
    idle_days: Array  # Days from the person's latest choice to the team's latest.
    leans: Array  # A column per signal: the profile's score, from this team's choices alone.
    # One item per scenario, oldest first.
    scenarios: list[Scenario]
    meanings: Array
    usual_agreement: Array  # How often two votes agree in scenarios with these options.
    # One item per option that someone chose in a scenario. Options on the same side are merged.
    options: list[str]  # `OTHER` replaces a written-in answer.
    scenario_of: Array
    is_side: Array  # False for a pass.
    # The scenario of each option in `compared`. These options have their own numbering, since
    # everyone who chose one may have changed their vote.
    scenario_of_compared: Array
    # One item per batch. People are compared only within a batch.
    is_self_recorded: Array
    # One row per vote, reason or citation.
    votes: Array  # The person, and the option.
    batch_of: Array  # A vote's batch, or -1 while it counts in totals only.
    compared: Array  # The option used to compare pairs, which may be from before the vote changed.
    reasons: Array  # The person, the scenario, and a signal that they cite there.
    citations: Array  # The person, the scenario, and who moved them, or -1 for an unknown name.
    # For each merged option, keyed by its index as text: the votes for each original option.
    grades: dict[str, dict[str, int]] = field(default_factory=dict)

    @cached_property
    def vote_scenarios(self) -> Array:
        return np.asarray(self.scenario_of[self.votes[:, 1]])

    @cached_property
    def tallies(self) -> Array:
        return np.bincount(self.votes[:, 1], minlength=len(self.scenario_of))

    @cached_property
    def is_named(self) -> Array:
        return np.array([name is not None for name in self.names], bool)

    @cached_property
    def batches(self) -> list["TeamRecord"]:
        """One record per batch, with the `compared` options as its votes and no option names."""
        votes = np.column_stack([self.votes[:, 0], self.compared])
        whole = replace(self, options=[], scenario_of=self.scenario_of_compared)
        members = (self.batch_of == batch for batch in range(len(self.is_self_recorded)))
        return [replace(whole, votes=votes[one], batch_of=self.batch_of[one]) for one in members]

    @cached_property
    def is_divided(self) -> Array:
        """For each scenario, whether the team was divided on it."""
        largest = np.zeros(len(self.scenarios))
        np.maximum.at(largest, self.scenario_of, self.tallies)
        return is_divided(np.bincount(self.vote_scenarios, minlength=len(largest)), largest)

    @cached_property
    def is_seldom_listed(self) -> Array:
        """For each person, whether they have self-recorded votes in a batch of a large team."""
        found = np.zeros(len(self.ids), bool)
        for batch, is_own in zip(self.batches, self.is_self_recorded, strict=True):
            if is_own and len(voters := np.unique(batch.votes[:, 0])) > SMALL_TEAM:
                found[voters] = True
        return found

    def answered_by(self, person: int) -> Array:
        """Returns a mask of the scenarios that the person answered."""
        answered = ~self.everything
        answered[self.vote_scenarios[self.votes[:, 0] == person]] = True
        return answered

    @property
    def everything(self) -> Array:
        """The selection of all scenarios. A selection is a boolean mask over them."""
        return np.ones(len(self.scenarios), bool)

    def choices_in(self, selection: Array) -> Array:
        """Returns each person's number of choices in the selected scenarios."""
        return np.bincount(self.votes[selection[self.vote_scenarios], 0], minlength=len(self.ids))

    def place_of(self, person_id: int) -> int | None:
        return next(iter(np.flatnonzero(self.ids == person_id).tolist()), None)

    def name_of(self, person: int) -> str:
        name = self.names[person]
        assert name is not None, "this person may not be named"
        return name

    def marks(self, people: Array, options: Array) -> Array:
        """Returns a row per person and a column per option, with a 1 for each vote."""
        rows, columns = _places(people, len(self.ids)), _places(options, len(self.scenario_of))
        table = np.zeros((len(people) + 1, len(options) + 1), np.float32)
        table[rows[self.votes[:, 0]], columns[self.votes[:, 1]]] = 1
        return table[:-1, :-1]

    def by_scenario(self, people: Array, scenarios: Array, values: Array) -> Array:
        """Returns a row per person and a column per scenario: the chosen option's value, or 0."""
        rows, columns = _places(people, len(self.ids)), _places(scenarios, len(self.scenarios))
        table = np.zeros((len(people) + 1, len(scenarios) + 1), np.float32)
        table[rows[self.votes[:, 0]], columns[self.vote_scenarios]] = values[self.votes[:, 1]]
        return table[:-1, :-1]

    def packed(self) -> bytes:
        parts = {one.name: getattr(self, one.name) for one in fields(self)}
        texts = {name: parts.pop(name) for name in ("names", "scenarios", "options", "grades")}
        file = io.BytesIO()
        np.savez(file, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), **parts)
        return file.getvalue()

    @classmethod
    def unpacked(cls, body: bytes) -> "TeamRecord":
        parts = dict(np.load(io.BytesIO(body)))
        texts = json.loads(parts.pop("texts").tobytes())
        texts["scenarios"] = [Scenario(*one) for one in texts["scenarios"]]
        return cls(**parts, **texts)


def _places(chosen: Array, size: int) -> Array:
    """Maps each number below `size` to its index in `chosen`, or to `len(chosen)` if absent."""
    places = np.full(size, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places
