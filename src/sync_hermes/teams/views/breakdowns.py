"""The categories and quarters that a view can be filtered by without revealing a single vote."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sync_hermes.core.errors import Invalid
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import fold, shorten
from sync_hermes.teams.views.record import Array, TeamRecord

FEWEST_PEOPLE = 5
FEWEST_SCENARIOS = 5

_MOST_NAMED = 12


class Part(NamedTuple):
    """The whole record, a category or a quarter."""

    key: str
    phrase: str  # Starts a summary. Empty for the whole record.
    selection: Array


class Breakdowns:
    def __init__(self, record: TeamRecord) -> None:
        self._record = record
        spelt = {fold(s.category): s.category for s in reversed(record.scenarios) if s.category}
        self._categories = self._large([fold(one.category or "") for one in record.scenarios])
        self._quarters = self._large([one.quarter for one in record.scenarios])
        self.categories = [spelt[folded] for folded in self._categories]
        self.quarters = list(self._quarters)

    def part(self, category: str | None = None, quarter: str | None = None) -> Part:
        if category:
            if found := self.category(category):
                return found
            raise _too_small(f"category '{shorten(category)}'", self.categories)
        if quarter:
            name = f"{quarter[:4]}-Q{quarter[-1]}"
            if name in self._quarters:
                return Part(f"quarter {name}", f"In {name}: ", self._quarters[name])
            raise _too_small(f"quarter {name}", self.quarters)
        return Part("", "", self._record.everything)

    def category(self, name: str) -> Part | None:
        if (selection := self._categories.get(fold(name))) is None:
            return None
        return Part(f"category {fold(name)}", f"In {quoted(name, 8)} decisions: ", selection)

    def isolates(self, shared: Array, part: Part) -> bool:
        """Whether subtracting a pair's count in this part from their others could reveal a few
        votes.

        `shared` marks the scenarios that both answered.
        """
        if not part.key:
            return False
        if part.key.startswith("quarter"):
            # Quarters cut across categories, so sums and differences of both could reach any cell.
            quarter, category = (self._numbered(c) for c in (self._quarters, self._categories))
            cells = np.unique(np.c_[quarter, category][shared], axis=0, return_counts=True)[1]
            return bool(cells.min() < FEWEST_SCENARIOS)
        counts = {name: int((shared & cell).sum()) for name, cell in self._categories.items()}
        shown = {name: count for name, count in counts.items() if count >= FEWEST_SCENARIOS}
        # The total minus all shown categories would reveal the rest, so hide the smallest category.
        least = min(shown, key=shown.__getitem__, default="")
        return (
            part.key == f"category {least}"
            and 0 < shared.sum() - sum(shown.values()) < FEWEST_SCENARIOS
        )

    def _numbered(self, cells: dict[str, Array]) -> Array:
        """Returns the number of each scenario's cell, or 0 if it is in none that can be filtered
        by.
        """
        numbers = np.zeros(len(self._record.scenarios), int)
        for number, cell in enumerate(cells.values(), 1):
            numbers[cell] = number
        return numbers

    def _large(self, names: list[str]) -> dict[str, Array]:
        counted = Counter(filter(None, names))
        selections = {
            name: np.array(names) == name
            for name in sorted(counted)
            if counted[name] >= FEWEST_SCENARIOS
        }
        return {
            name: selection
            for name, selection in selections.items()
            if np.count_nonzero(self._record.choices_in(selection)) >= FEWEST_PEOPLE
        }


def _too_small(what: str, large: list[str]) -> Invalid:
    named = ", ".join(shorten(name, 40) for name in large[-_MOST_NAMED:])
    return Invalid(
        f"A breakdown needs {FEWEST_PEOPLE} people and {FEWEST_SCENARIOS} scenarios, so that it "
        f"isolates no vote, and there is no such {what}. "
        + (f"These have enough: {named}." if large else "None has enough yet: ask without it.")
    )
