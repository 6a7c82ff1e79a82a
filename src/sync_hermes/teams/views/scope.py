"""The input of one view: a team's record, or one category or quarter of it."""

from functools import cached_property
from typing import Any

import numpy as np

from sync_hermes.teams.views.agreement import FEWEST_SHARED
from sync_hermes.teams.views.breakdowns import FEWEST_SCENARIOS, Breakdowns, Part
from sync_hermes.teams.views.record import Array, TeamRecord


class Scope:
    def __init__(self, team: str, record: TeamRecord, breakdowns: Breakdowns, part: Part) -> None:
        self.team = team
        self.record = record
        self.breakdowns = breakdowns
        self.part = part

    @classmethod
    def whole(cls, team: str, record: TeamRecord) -> "Scope":
        breakdowns = Breakdowns(record)
        return cls(team, record, breakdowns, breakdowns.part())

    def narrowed(self, part: Part) -> "Scope":
        return Scope(self.team, self.record, self.breakdowns, part)

    @cached_property
    def choices(self) -> Array:
        """Each person's number of choices in this scope."""
        return self.record.choices_in(self.part.selection)

    def isolates(self, one: int, other: int) -> bool:
        """Whether showing this pair's count under the filter could reveal a few votes."""
        if not self.part.key:
            return False
        for batch, is_own in zip(self.record.batches, self.record.is_self_recorded, strict=True):
            shared = batch.answered_by(one) & batch.answered_by(other)
            if is_own:
                shared &= batch.is_divided
            counts_here = np.count_nonzero(shared & self.part.selection) >= FEWEST_SCENARIOS
            if counts_here and self.breakdowns.isolates(shared, self.part):
                return True
        return False

    @property
    def why_no_pairs(self) -> str:
        """The summary for when no two people have enough in common to be compared."""
        needed = f"{FEWEST_SHARED} scenarios that both answered"
        if (self.record.batch_of < 0).any() or self.record.is_self_recorded.any():
            needed = "more scenarios that both answered and that divided the team"
        return (
            f"No two people can be compared yet. They need {needed}, and must not have opted out."
        )

    def counts(self, summary: str) -> dict[str, Any]:
        """Returns the fields of a `View`, with the category or quarter put before the summary."""
        return {
            "team": self.team,
            "summary": self.part.phrase + summary,
            "people": int(np.count_nonzero(self.choices)),
            "scenarios": int(self.part.selection.sum()),
        }

    def heading(self, summary: str) -> dict[str, Any]:
        """Returns the fields of a `FilteredView`."""
        filters = {"categories": self.breakdowns.categories, "quarters": self.breakdowns.quarters}
        return self.counts(summary) | filters
