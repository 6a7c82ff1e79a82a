"""Computes how likely each signal was to appear, had the person been like their teammates.

Where teammates gave reasons on the same scenario, that scenario's mentions are redistributed among
all who gave one, in proportion to how much each said. So neither a topic that makes everyone talk
about money, nor a habit of writing at length, is taken for a trait.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.models import Pick, Reason, ScenarioInfo, TeamHistory, distinct

Vector = NDArray[np.float64]

# The built-in reference population weighs as much as this many mentions by teammates.
_REFERENCE_MENTIONS = 24
_FEWEST_IN_TALLY = 3  # With fewer votes, a person's own figures would reveal a colleague's vote.


def as_vector(signals: Iterable[str]) -> Vector:
    vector = np.zeros(len(NAMES))
    for name in signals:
        vector[NAMES.index(name)] = 1
    return vector


def as_rows(vectors: Sequence[Vector]) -> Vector:
    return np.array(vectors).reshape(len(vectors), len(NAMES))


def shown_in(reasons: Iterable[Reason]) -> Vector:
    """Returns a 0/1 matrix with a row for each reason and a column for each signal."""
    return as_rows([as_vector(reason.quotes) for reason in reasons])


class Teammates:
    """One team, as the reference for each of its members."""

    def __init__(self, history: TeamHistory, reference_shares: Vector) -> None:
        self._reference = reference_shares * _REFERENCE_MENTIONS
        self._tallies = history.tallies
        self._option_shares: dict[tuple[int, str], Vector] = {}
        self._all = as_vector(())
        self._by_scenario: dict[int, Vector] = defaultdict(lambda: as_vector(()))
        self._by_person: dict[int, Vector] = defaultdict(lambda: as_vector(()))
        self._by_reason: dict[tuple[int, int], Vector] = {}
        for reason in distinct(
            r for r in history.reasons if r.choice_id not in history.unpublished
        ):
            shown = as_vector(reason.quotes)
            self._all += shown
            self._by_scenario[reason.scenario_info.id] += shown
            self._by_person[reason.person_id] += shown
            self._by_reason[reason.person_id, reason.scenario_info.id] = shown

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
        """Returns what teammates would show in a reason with this number of signals."""
        mentions = self._others_here(reason)
        if not mentions.any():
            mentions = self._others_anywhere(reason)
        said: Vector = np.minimum(1, mentions * len(reason.quotes) / mentions.sum())
        return said

    def expected_in_pick(self, pick: Pick) -> Vector:
        """Returns each signal's share of the votes, or of the options if votes are too few."""
        key = (pick.scenario_info.id, pick.choice)
        if key not in self._option_shares:
            self._option_shares[key] = self._shares_in(pick.scenario_info, pick.choice)
        return self._option_shares[key]

    def _others_here(self, reason: Reason) -> Vector:
        own = self._by_reason.get((reason.person_id, reason.scenario_info.id), 0)
        return self._by_scenario[reason.scenario_info.id] - own

    def _others_anywhere(self, reason: Reason) -> Vector:
        return self._all - self._by_person[reason.person_id] + self._reference

    def _shares_in(self, scenario_info: ScenarioInfo, taken: str) -> Vector:
        tally = self._tallies[scenario_info.id]
        # The person's own pick may not be published yet.
        counts = {taken: 1, **tally}
        if tally.total() < _FEWEST_IN_TALLY:
            counts = dict.fromkeys(scenario_info.stances, 1)
        sides = np.array([as_vector(scenario_info.stances.get(option, ())) for option in counts])
        shares: Vector = np.average(sides, axis=0, weights=list(counts.values()))
        return shares
