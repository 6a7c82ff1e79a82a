"""The geometry of the charts. The templates draw them, as inline SVG."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sync_hermes.api.team_views import Pair

_COLOURS = 5
_NOES = ("against", "disagree", "nay", "no", "reject")


class Scale(NamedTuple):
    low: float
    high: float

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    def at(self, value: float) -> str:
        """Returns a percentage of the width, so that a chart can stretch while its marks do not."""
        return f"{self.share(value):.2%}"

    def ticks(self) -> list[float]:
        return [self.low + (self.high - self.low) * step / 4 for step in range(5)]


def around_zero(values: Iterable[float], step: float) -> Scale:
    reach = max(math.ceil(max(map(abs, values), default=0) / step), 1) * step
    return Scale(-reach, reach)


def up_to_one(values: Iterable[float]) -> Scale:
    """Returns a scale for accuracies, from a multiple of 0.2 at or below the lowest, up to 1."""
    return Scale(min(math.floor(min(values, default=0) * 5) / 5, 0.8), 1)


class Segment(NamedTuple):
    label: str
    votes: int
    start: str
    width: str
    colour: str


def split(counts: Mapping[str, int], passes: Collection[str]) -> list[Segment]:
    """Returns the segments of a bar of votes.

    The largest options are sorted by name, so that each keeps its colour from bar to bar. Options
    that mean no come after them, and passes come last.
    """
    sides = sorted(counts.keys() - set(passes), key=lambda side: (-counts[side], side))
    largest = sorted(sides[:_COLOURS], key=lambda side: (side.casefold() in _NOES, side))
    rest = sides[_COLOURS:]
    parts = [(side, counts[side], f"c{number}") for number, side in enumerate(largest)]
    if rest:
        parts.append(("All others", sum(counts[side] for side in rest), "rest"))
    parts += [(option, counts[option], "pass") for option in sorted(passes)]
    whole, before, segments = Scale(0, sum(counts.values())), 0, []
    for label, votes, colour in parts:
        segments.append(Segment(label, votes, whole.at(before), whole.at(votes), colour))
        before += votes
    return segments


def matrix(names: Sequence[str], pairs: Iterable[Pair]) -> list[list[Pair | None]]:
    of = {frozenset(pair.people): pair for pair in pairs}
    return [[of.get(frozenset((one, other))) for other in names] for one in names]
