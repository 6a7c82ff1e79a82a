"""The alignment map: a matrix of pairs for a small team, and a density grid for a large one."""

from collections.abc import Callable, Sequence
from itertools import chain, combinations, pairwise, starmap
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from sync_hermes.api.team_views import AlignmentMap, MapCell, Pair
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.editions.batches import SMALL_TEAM
from sync_hermes.teams.views.agreement import FEWEST_SHARED, Agreement
from sync_hermes.teams.views.alignment import shown
from sync_hermes.teams.views.camps import sides_taken
from sync_hermes.teams.views.clustering import components
from sync_hermes.teams.views.record import Array, TeamRecord
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.statistics import FEWEST_TO_HIDE_ONE
from sync_hermes.teams.views.wording import ALL_PAIRS_HIDDEN

FEWEST_PLACED = 2 * FEWEST_TO_HIDE_ONE

_SMALLEST_GRID, _LARGEST_GRID = 10, 24
_OUTERMOST = 0.01  # This share at each end is clipped, so that outliers do not squeeze the rest.


class _Density(NamedTuple):
    grid: int
    cell_of: Array  # By person: x * grid + y, or -1 for someone who is not placed.
    explained: list[float]


class StoredMap(BaseModel):
    view: AlignmentMap
    cell_of: list[int] = []  # Each person's cell. A viewer is told only their own.

    def place_of(self, person: int) -> list[float] | None:
        """Returns the centre of the person's cell, since exact positions would reveal the axes."""
        if not self.cell_of or self.cell_of[person] < 0:
            return None
        return [step + 0.5 for step in divmod(self.cell_of[person], self.view.grid)]


def map_of(scope: Scope, camps: Callable[[], list[int]]) -> StoredMap:
    """Builds the map. `camps` returns each person's camp, and is lazy because it is slow."""
    if np.count_nonzero(scope.choices) <= SMALL_TEAM:
        return StoredMap(view=_by_pairs(scope))
    grid, cell_of, explained = _density_of(scope.record, scope.part.selection)
    if not grid:
        summary = (
            f"There is no map yet. It needs {FEWEST_PLACED} people who each took a side in "
            f"{FEWEST_SHARED} scenarios that divided the team."
        )
        return StoredMap(view=AlignmentMap(**scope.heading(summary)))
    camp_of = np.array(camps())
    cells = [
        _cell(cell // grid, cell % grid, camp_of[cell_of == cell])
        for cell in np.unique(cell_of[cell_of >= 0]).tolist()
    ]
    placed = sum(cell.people for cell in cells)
    summary = (
        f"The map shows {placed:,} of {np.count_nonzero(scope.choices):,} people. "
        f"It explains {sum(explained):.0%} of the differences in their votes."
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
            f"The map shows {count_of(len(pairs), 'pair')}. "
            f"Pairs that clearly agree more than usual: {alike or 'none'}. "
            f"Pairs that clearly agree less: {unlike or 'none'}."
        )
    else:
        summary = ALL_PAIRS_HIDDEN if len(compared.one) else scope.why_no_pairs
    return AlignmentMap(**scope.heading(summary), names=_in_order(names, pairs), pairs=pairs)


def _in_order(names: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """Orders names so that people who agree are adjacent, by average-linkage clustering.

    Only the pairs that are shown count, so the order reveals nothing about a hidden pair.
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


def _density_of(record: TeamRecord, selection: Array) -> _Density:
    """Places people on a grid by the two main axes of the votes that camps are found in."""
    cell_of = np.full(len(record.ids), -1)
    people, answers, _ = sides_taken(record, selection)
    if len(people) < FEWEST_PLACED:
        return _Density(0, cell_of, [])
    leans = answers.leans.astype(float)
    places = components(leans, 2).round(6)
    explained = places.var(axis=0) / max(leans.var(axis=0).sum(), 1e-9)
    grid = int(np.clip(np.sqrt(len(people) / 2), _SMALLEST_GRID, _LARGEST_GRID))
    x, y = (_steps(axis, grid) for axis in places.T)
    cell_of[people] = _merge_sparse_cells(x * grid + y, grid)
    return _Density(grid, cell_of, explained.round(2).tolist())


def _steps(axis: Array, grid: int) -> Array:
    # An axis has an arbitrary sign. Fix it by the skew, so that one more vote cannot mirror the
    # map.
    axis = axis if (axis**3).sum() >= 0 else -axis
    low, high = np.quantile(axis, [_OUTERMOST, 1 - _OUTERMOST])
    if high - low < 1e-4:
        return np.full(len(axis), grid // 2)
    return np.asarray(((axis - low) / (high - low) * grid).clip(0, grid - 1).astype(int))


def _merge_sparse_cells(cell_of: Array, grid: int) -> Array:
    """Merges each sparse cell into the nearest other, so that nobody can be tracked on the map."""
    while True:
        cells, sizes = np.unique(cell_of, return_counts=True)
        if sizes.min() >= FEWEST_TO_HIDE_ONE:
            return cell_of
        least = sizes.argmin()
        x, y = np.divmod(cells, grid)
        apart = np.hypot(x - x[least], y - y[least])
        # Index 0 is the cell itself. Ties go to the emptiest cell, to avoid a false peak.
        nearest = np.lexsort((sizes, apart))[1]
        cell_of = np.where(cell_of == cells[least], cells[nearest], cell_of)
