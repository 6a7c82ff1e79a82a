"""What one view is about: a team, and all of its record or a part."""

from functools import cached_property
from typing import Any

import numpy as np

from sync_hermes.teams.breakdowns import Breakdowns, Part
from sync_hermes.teams.record import Array, Record


class Scope:
    def __init__(self, team: str, record: Record, breakdowns: Breakdowns, part: Part) -> None:
        self.team = team
        self.record = record
        self.breakdowns = breakdowns
        self.part = part

    @classmethod
    def whole(cls, team: str, record: Record) -> "Scope":
        breakdowns = Breakdowns(record)
        return cls(team, record, breakdowns, breakdowns.part())

    def narrowed(self, part: Part) -> "Scope":
        return Scope(self.team, self.record, self.breakdowns, part)

    @cached_property
    def choices(self) -> Array:
        """By person."""
        return self.record.choices_in(self.part.selection)

    def isolates(self, one: int, other: int) -> bool:
        if not self.part.key:
            return False
        return self.breakdowns.isolates(self._answered(one) & self._answered(other), self.part)

    def counts(self, summary: str) -> dict[str, Any]:
        """The fields of a `View`. The summary starts in lower case, to follow the part's phrase."""
        sentence = self.part.phrase + summary
        return {
            "team": self.team,
            "summary": sentence[0].upper() + sentence[1:],
            "people": int(np.count_nonzero(self.choices)),
            "scenarios": int(self.part.selection.sum()),
        }

    def heading(self, summary: str) -> dict[str, Any]:
        """The fields of a `FilteredView`."""
        filters = {"categories": self.breakdowns.categories, "quarters": self.breakdowns.quarters}
        return self.counts(summary) | filters

    def _answered(self, person: int) -> Array:
        answered = ~self.record.everything
        answered[self.record.vote_scenarios[self.record.votes[:, 0] == person]] = True
        return answered
