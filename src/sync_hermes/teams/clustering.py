"""K-means on principal components, and how alike two groupings are."""

import numpy as np

from sync_hermes.teams.record import Array

_STARTS = 5
_ROUNDS = 30


def components(table: Array, count: int) -> Array:
    """Each row's place along the table's first principal axes."""
    table = table - table.mean(axis=0)
    if len(table) < table.shape[1]:
        variances, places = np.linalg.eigh(table @ table.T)
        return np.asarray(places * np.sqrt(variances.clip(0)))[:, : -count - 1 : -1]
    return np.asarray(table @ np.linalg.eigh(table.T @ table)[1][:, : -count - 1 : -1])


def top_variance(table: Array) -> float:
    gram = table @ table.T if len(table) < table.shape[1] else table.T @ table
    return float(np.linalg.eigvalsh(gram)[-1])


def k_means(points: Array, groups: int, random: np.random.Generator) -> Array:
    """Each point's group. The best of several starts, each spread out as in k-means++."""
    tried = []
    for _ in range(_STARTS):
        centres = points[[random.integers(len(points))]]
        while len(centres) < groups:
            apart = _distances(points, centres).min(axis=1).clip(0).astype(float) + 1e-9
            centres = np.vstack(
                [centres, points[random.choice(len(points), p=apart / apart.sum())]]
            )
        labels = np.full(len(points), -1)
        for _ in range(_ROUNDS):
            distances = _distances(points, centres)
            if (labels == (labels := distances.argmin(axis=1))).all():
                break
            belongs = np.eye(groups, dtype=points.dtype)[labels]
            centres = belongs.T @ points / belongs.sum(axis=0).clip(1)[:, None]
        tried.append((distances.min(axis=1).sum(), labels))
    return min(tried, key=lambda one: one[0])[1]


def adjusted_rand(one: Array, other: Array) -> float:
    """1 where two groupings are the same, and about 0 where they are unrelated."""

    def pairs(labels: Array) -> float:
        sizes = np.unique(labels, return_counts=True)[1]
        return float((sizes * (sizes - 1)).sum() / 2)

    if len(one) < 3:
        return 0.0
    both, first, second = pairs(one * (other.max() + 1) + other), pairs(one), pairs(other)
    by_luck = first * second / pairs(np.zeros(len(one)))
    room = (first + second) / 2 - by_luck
    return (both - by_luck) / room if room else 0.0


def _distances(points: Array, centres: Array) -> Array:
    """Squared."""
    lengths = np.einsum("pd,pd->p", points, points)[:, None]
    return np.asarray(lengths - 2 * points @ centres.T + (centres**2).sum(axis=1))
