"""Where people gather along the two main axes of their votes, with nobody shown alone."""

from typing import NamedTuple

import numpy as np

from sync_hermes.teams.camps import sides_taken
from sync_hermes.teams.chance import FEWEST_TO_HIDE_ONE
from sync_hermes.teams.clustering import components
from sync_hermes.teams.record import Array, Record

FEWEST_PLACED = 2 * FEWEST_TO_HIDE_ONE

_SMALLEST_GRID, _LARGEST_GRID = 10, 24
_OUTERMOST = 0.01  # This share at each end is drawn in, so that it does not squeeze all the rest.


class Density(NamedTuple):
    grid: int
    cell_of: Array  # By person: x * grid + y, or -1 for someone who is not placed.
    explained: list[float]


def density_of(record: Record, selection: Array) -> Density:
    """From the votes that camps are found in, so that the two agree."""
    cell_of = np.full(len(record.ids), -1)
    people, answers, _ = sides_taken(record, selection)
    if len(people) < FEWEST_PLACED:
        return Density(0, cell_of, [])
    leans = answers.leans.astype(float)
    places = components(leans, 2).round(6)
    explained = places.var(axis=0) / max(leans.var(axis=0).sum(), 1e-9)
    grid = int(np.clip(np.sqrt(len(people) / 2), _SMALLEST_GRID, _LARGEST_GRID))
    x, y = (_steps(axis, grid) for axis in places.T)
    cell_of[people] = _gathered(x * grid + y, grid)
    return Density(grid, cell_of, explained.round(2).tolist())


def _steps(axis: Array, grid: int) -> Array:
    # An axis has no direction of its own. This keeps one more vote from mirroring the map.
    axis = axis if (axis**3).sum() >= 0 else -axis
    low, high = np.quantile(axis, [_OUTERMOST, 1 - _OUTERMOST])
    if high - low < 1e-4:
        return np.full(len(axis), grid // 2)
    return np.asarray(((axis - low) / (high - low) * grid).clip(0, grid - 1).astype(int))


def _gathered(cell_of: Array, grid: int) -> Array:
    """A cell of too few joins the nearest other. Else one person could be followed on the map."""
    while True:
        cells, sizes = np.unique(cell_of, return_counts=True)
        if sizes.min() >= FEWEST_TO_HIDE_ONE:
            return cell_of
        least = sizes.argmin()
        x, y = np.divmod(cells, grid)
        apart = np.hypot(x - x[least], y - y[least])
        # The first is that cell itself. Of those as near, the emptiest, so that no peak is made up.
        nearest = np.lexsort((sizes, apart))[1]
        cell_of = np.where(cell_of == cells[least], cells[nearest], cell_of)
