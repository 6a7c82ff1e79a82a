"""The view of a team at a glance: a small one by its pairs, and a large one by its crowds."""

from collections.abc import Callable, Sequence
from itertools import chain, combinations, pairwise, starmap
from string import ascii_uppercase

import numpy as np
from pydantic import BaseModel

from sync_hermes.api.team_views import AlignmentMap, MapCell, Pair
from sync_hermes.core.text import count_of, fold
from sync_hermes.teams.agreement import FEWEST_SHARED, Agreement
from sync_hermes.teams.alignment import shown
from sync_hermes.teams.density import FEWEST_PLACED, density_of
from sync_hermes.teams.record import Array
from sync_hermes.teams.scope import Scope

_MOST_PAIRED = 12  # People.


class StoredMap(BaseModel):
    view: AlignmentMap
    cell_of: list[int] = []  # By person. Each of them is told only their own.

    def place_of(self, person: int) -> list[float] | None:
        """No finer than a cell: exact places, before and after a vote, would give the axes away."""
        if not self.cell_of or self.cell_of[person] < 0:
            return None
        return [step + 0.5 for step in divmod(self.cell_of[person], self.view.grid)]


def map_of(scope: Scope, camps: Callable[[], list[int]]) -> StoredMap:
    """`camps` gives each person's, and is slow."""
    if np.count_nonzero(scope.choices) <= _MOST_PAIRED:
        return StoredMap(view=_by_pairs(scope))
    grid, cell_of, explained = density_of(scope.record, scope.part.selection)
    if not grid:
        summary = (
            f"there is no map yet: that takes {FEWEST_PLACED} people who each took a side in "
            f"{FEWEST_SHARED} scenarios where the team was divided."
        )
        return StoredMap(view=AlignmentMap(**scope.heading(summary)))
    camp_of = np.array(camps())
    cells = [
        _cell(cell // grid, cell % grid, camp_of[cell_of == cell])
        for cell in np.unique(cell_of[cell_of >= 0]).tolist()
    ]
    placed = sum(cell.people for cell in cells)
    summary = (
        f"the map places {placed:,} of {np.count_nonzero(scope.choices):,} people, and its two "
        f"axes hold {sum(explained):.0%} of how their votes differ."
    )
    view = AlignmentMap(
        **scope.heading(summary), grid=grid, cells=cells, placed=placed, explained=explained
    )
    return StoredMap(view=view, cell_of=cell_of.tolist())


def _cell(x: int, y: int, camp_of: Array) -> MapCell:
    sizes = np.bincount(camp_of[camp_of >= 0], minlength=1)
    camp = ascii_uppercase[sizes.argmax()] if 2 * sizes.max() > len(camp_of) else None
    return MapCell(x=x, y=y, people=len(camp_of), camp=camp)


def _by_pairs(scope: Scope) -> AlignmentMap:
    record = scope.record
    compared = Agreement(record, scope.part.selection).pairs_of(slice(None), each_once=True)
    pairs = list(shown(scope, compared, len(compared.one)))
    names = [
        name for name, count in zip(record.names, scope.choices, strict=True) if name and count
    ]
    if pairs:
        alike = sum(pair.beyond_chance and pair.alignment > 0 for pair in pairs)
        unlike = sum(pair.beyond_chance for pair in pairs) - alike
        summary = (
            f"of {count_of(len(pairs), 'pair')}, beyond chance, {alike or 'none'} agreed more "
            f"than is usual and {unlike or 'none'} less."
        )
    elif len(compared.one):
        summary = "every pair is held back, since its count beside the others could isolate a vote."
    else:
        summary = f"no two people can be compared yet: that takes {FEWEST_SHARED} shared scenarios."
    return AlignmentMap(**scope.heading(summary), names=_in_order(names, pairs), pairs=pairs)


def _in_order(names: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """Joins the two most alike groups until one is left, each time by their most alike ends.

    Only the pairs that are shown count, so the order tells nothing of one that is held back.
    """
    alike = {frozenset(pair.people): pair.alignment for pair in pairs}
    paired = {name for pair in pairs for name in pair.people}

    def between(one: str, other: str) -> float:
        return alike.get(frozenset((one, other)), 0)

    def on_average(two: tuple[list[str], list[str]]) -> float:
        return float(np.mean([between(one, other) for one in two[0] for other in two[1]]))

    groups = [[name] for name in sorted(paired, key=fold)]
    while len(groups) > 1:
        first, second = max(combinations(groups, 2), key=on_average)
        ways = [a + b for a in (first, first[::-1]) for b in (second, second[::-1])]
        groups[groups.index(first)] = max(
            ways, key=lambda way: sum(starmap(between, pairwise(way)))
        )
        groups.remove(second)
    return [*chain(*groups), *sorted(set(names) - paired, key=fold)]
