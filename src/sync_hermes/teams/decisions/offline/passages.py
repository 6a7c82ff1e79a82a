"""Groups the sentences that look like decisions into passages, one for each decision."""

from typing import NamedTuple

import numpy as np

from sync_hermes.teams.decisions.offline.context import around
from sync_hermes.teams.decisions.offline.scorers import Array, logistic
from sync_hermes.teams.decisions.offline.segment import Segment

REACH = 3  # Sentences at most this far apart count as one moment of the meeting.

_SAME_MATTER = 0.4
_MOST = 20


class Passage(NamedTuple):
    rows: tuple[int, ...]  # The best sentence, then up to two elsewhere on the same matter.
    evidence: Array

    def confidence(self, calibration: Array) -> float:
        return float(logistic(self.evidence @ calibration[:-1] + calibration[-1]))


def gather_passages(segment: Segment, chances: Array) -> list[Passage]:
    likeness = segment.likeness()
    left = chances * segment.has_subject
    passages: list[Passage] = []
    while left.any() and len(passages) < _MOST:
        best = int(np.argmax(left * around(left, -REACH, REACH)))
        rows, own, total = [best], left[best], _take(left, best)
        for _ in range(2):
            gains = around(left, -REACH, REACH) * (2 * REACH + 1) + left
            gains *= (likeness[best] > _SAME_MATTER) & (left > 0)
            if gains.any():
                rows.append(int(np.argmax(gains)))
                total += _take(left, rows[-1])
        passages.append(Passage(tuple(rows), np.log([own, total])))
    return passages


def _take(left: Array, row: int) -> float:
    moment = left[max(row - REACH, 0) : row + REACH + 1]
    total = float(moment.sum())
    moment[:] = 0
    return total
