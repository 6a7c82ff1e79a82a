"""How likely each signal was to show, had the person been like the others.

Where teammates gave reasons on the same scenario, the expectation is that scenario's mentions
dealt out again among all who spoke, in proportion to how much each said. So neither a topic that
makes everyone talk about money, nor a habit of writing at length, is taken for a trait.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.history import Pick, Reason, Setting, TeamHistory, distinct

Vector = NDArray[np.float64]

# The built-in reference counts for this many of a team's mentions.
_REFERENCE_MENTIONS = 24


def as_vector(signals: Iterable[str]) -> Vector:
    vector = np.zeros(len(NAMES))
    for name in signals:
        vector[NAMES.index(name)] = 1
    return vector


def as_rows(vectors: Sequence[Vector]) -> Vector:
    return np.array(vectors).reshape(len(vectors), len(NAMES))


def shown_in(reasons: Iterable[Reason]) -> Vector:
    """Reasons by signals."""
    return as_rows([as_vector(reason.quotes) for reason in reasons])


class Teammates:
    """One team, as the reference for each of its members."""

    def __init__(self, history: TeamHistory, reference_shares: Vector) -> None:
        self._reference = reference_shares * _REFERENCE_MENTIONS
        self._tallies = history.tallies
        self._option_shares: dict[int, Vector] = {}
        self._all = as_vector(())
        self._by_scenario: dict[int, Vector] = defaultdict(lambda: as_vector(()))
        self._by_person: dict[int, Vector] = defaultdict(lambda: as_vector(()))
        self._by_reason: dict[tuple[int, int], Vector] = {}
        for reason in distinct(history.reasons):
            shown = as_vector(reason.quotes)
            self._all += shown
            self._by_scenario[reason.setting.id] += shown
            self._by_person[reason.person_id] += shown
            self._by_reason[reason.person_id, reason.setting.id] = shown

    def gave_reasons_besides(self, person_id: int) -> bool:
        return bool((self._all - self._by_person[person_id]).any())

    def expected_in_reason(self, reason: Reason) -> Vector:
        shown = as_vector(reason.quotes)
        others_here = self._others_here(reason)
        if others_here.any():
            pooled = others_here + shown
            expected: Vector = np.minimum(1, pooled * shown.sum() / pooled.sum())
        else:
            mentions = self._others_anywhere(reason)
            expected = 1 - (1 - mentions / mentions.sum()) ** shown.sum()
        return expected

    def said_by_others(self, reason: Reason) -> Vector:
        """What the others would have shown in a reason of this length, whatever it shows itself."""
        mentions = self._others_here(reason)
        if not mentions.any():
            mentions = self._others_anywhere(reason)
        said: Vector = np.minimum(1, mentions * len(reason.quotes) / mentions.sum())
        return said

    def expected_in_pick(self, pick: Pick) -> Vector:
        """The share of people who took an option of each signal; alone, the share of options."""
        setting = pick.setting
        if setting.id not in self._option_shares:
            self._option_shares[setting.id] = self._shares_in(setting)
        return self._option_shares[setting.id]

    def _others_here(self, reason: Reason) -> Vector:
        own = self._by_reason.get((reason.person_id, reason.setting.id), 0)
        return self._by_scenario[reason.setting.id] - own

    def _others_anywhere(self, reason: Reason) -> Vector:
        return self._all - self._by_person[reason.person_id] + self._reference

    def _shares_in(self, setting: Setting) -> Vector:
        tally = self._tallies[setting.id]
        counts = tally if tally.total() > 1 else dict.fromkeys(setting.stances, 1)
        sides = np.array([as_vector(setting.stances.get(option, ())) for option in counts])
        shares: Vector = np.average(sides, axis=0, weights=list(counts.values()))
        return shares
