"""One team's choices as arrays. Every view is computed from this, and it holds no rationale.

It is stored, as are the views. A change to either needs a new `METHOD` in `app/relearning.py`.
"""

import io
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

OTHER = "(other)"


class Scenario(NamedTuple):
    ref: str
    question: str
    category: str | None
    quarter: str  # Of its first dated choice, so that no filter cuts through its votes. Or empty.


@dataclass
class Record:
    """People, scenarios and options are numbered by their place here."""

    # By person: members, and those who have left their choices behind.
    ids: Array
    names: list[str | None]  # None for one who has left, or opted out.
    idle_days: Array  # From their latest choice to the team's.
    leans: Array  # People by signals: the profile's score, from this team's choices alone.
    # By scenario, oldest first.
    scenarios: list[Scenario]
    meanings: Array
    usual_agreement: Array  # Of two votes in scenarios with such options.
    # By option of a scenario, for those that someone took.
    options: list[str]  # `OTHER` in place of someone's own words.
    scenario_of: Array
    is_side: Array  # A pass is not.
    # A row for each.
    votes: Array  # The person, and the option.
    reasons: Array  # The person, the scenario, and a signal that they cite there.
    citations: Array  # The person, the scenario, and who moved them, or -1 for an unknown name.

    @cached_property
    def vote_scenarios(self) -> Array:
        return np.asarray(self.scenario_of[self.votes[:, 1]])

    @cached_property
    def tallies(self) -> Array:
        return np.bincount(self.votes[:, 1], minlength=len(self.options))

    @cached_property
    def is_named(self) -> Array:
        return np.array([name is not None for name in self.names], bool)

    @property
    def everything(self) -> Array:
        """A selection of scenarios is a mask over them. This one has all."""
        return np.ones(len(self.scenarios), bool)

    def choices_in(self, selection: Array) -> Array:
        """By person."""
        return np.bincount(self.votes[selection[self.vote_scenarios], 0], minlength=len(self.ids))

    def place_of(self, person_id: int) -> int | None:
        return next(iter(np.flatnonzero(self.ids == person_id).tolist()), None)

    def name_of(self, person: int) -> str:
        name = self.names[person]
        assert name is not None, "this person may not be named"
        return name

    def marks(self, people: Array, options: Array) -> Array:
        """People by options, with a 1 for each vote."""
        rows, columns = _places(people, len(self.ids)), _places(options, len(self.options))
        table = np.zeros((len(people) + 1, len(options) + 1), np.float32)
        table[rows[self.votes[:, 0]], columns[self.votes[:, 1]]] = 1
        return table[:-1, :-1]

    def by_scenario(self, people: Array, scenarios: Array, values: Array) -> Array:
        """People by scenarios, with the value of the option taken, and 0 where none was."""
        rows, columns = _places(people, len(self.ids)), _places(scenarios, len(self.scenarios))
        table = np.zeros((len(people) + 1, len(scenarios) + 1), np.float32)
        table[rows[self.votes[:, 0]], columns[self.vote_scenarios]] = values[self.votes[:, 1]]
        return table[:-1, :-1]

    def packed(self) -> bytes:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        texts = {name: parts.pop(name) for name in ("names", "scenarios", "options")}
        file = io.BytesIO()
        np.savez(file, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), **parts)
        return file.getvalue()

    @classmethod
    def unpacked(cls, body: bytes) -> "Record":
        parts = dict(np.load(io.BytesIO(body)))
        texts = json.loads(parts.pop("texts").tobytes())
        texts["scenarios"] = [Scenario(*one) for one in texts["scenarios"]]
        return cls(**parts, **texts)


def _places(chosen: Array, size: int) -> Array:
    """Each number's place among `chosen`. All others get the place after the last."""
    places = np.full(size, len(chosen))
    places[chosen] = np.arange(len(chosen))
    return places
