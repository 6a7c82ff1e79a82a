"""What a person's own choices say of a ballot."""

from collections.abc import Collection

import numpy as np

from sync_hermes.forecasts.model.ballots import Floats
from sync_hermes.forecasts.model.memory import Past, stances_of
from sync_hermes.forecasts.model.outlook import Outlook, sums_by
from sync_hermes.signals.catalog import NAMES

_LATEST_COLUMNS = 900
_SITTING_SECONDS = 60
_SEASON_SECONDS = 60 * 86_400


class History:
    """The columns of the other scenarios that the person answered, and which they took."""

    def __init__(self, past: Past, outlook: Outlook) -> None:
        self._outlook = outlook
        self._reasons = [shown for scenario, shown in past.reasons if scenario != outlook.number]
        scenario_of = outlook.columns.scenario
        chosen = np.array(past.columns, np.intp)
        times = np.full(len(outlook.alike.closeness) + 1, np.nan)
        times[scenario_of[chosen]] = past.times
        times[outlook.number] = np.nan
        self.columns = np.flatnonzero(~np.isnan(times[scenario_of]))[-_LATEST_COLUMNS:]
        self.scenarios = scenario_of[self.columns]
        self.choices = int(np.count_nonzero(~np.isnan(times)))
        self.shares = outlook.shares[self.columns]
        self.taken = np.bincount(chosen, minlength=len(scenario_of))[self.columns].astype(float)
        self._times = times[self.scenarios]
        self._same_label = outlook.same_label[:, self.columns]

        # Each label's count, against that of a teammate who had faced the same scenarios.
        labels = outlook.columns.label[self.columns]
        taken, expected = np.bincount(labels, self.taken), np.bincount(labels, self.shares)
        habitual = self.shares * ((taken + 2) / (expected + 2))[labels]
        self._surprise = self.taken - habitual / sums_by(self.scenarios, habitual)
        self.habit: Floats = np.log(
            (self._same_label @ self.taken + 2) / (self._same_label @ self.shares + 2)
        )

    def in_like_scenarios(self) -> Floats:
        return np.asarray(self._same_label @ (self._outlook.bearing[self.columns] * self._surprise))

    def in_this_sitting(self, at: float) -> Floats:
        return self._around(at, _SITTING_SECONDS)

    def lately(self, at: float) -> Floats:
        return self._around(min(at, self._times.max(initial=0)), _SEASON_SECONDS)

    def taste(self) -> Floats:
        return self._outlook.by_wording(self.columns, self._surprise)

    def by_reasons(self, disputed: Collection[str]) -> Floats:
        """How much of their reasoning goes to the signals that each option stands for."""
        cited = [name for shown in self._reasons for name in shown if name not in disputed]
        counts = np.array([cited.count(name) for name in NAMES])
        lean = (counts - len(cited) / len(NAMES)) / (len(self._reasons) + 3)
        return self._for_options(lean)

    def by_sides(self, disputed: Collection[str]) -> Floats:
        """How often they took the side of those signals, where some option did not."""
        stances = self._outlook.columns.stances[self.columns]
        lean = (self.taken - self.shares) @ stances / (self.shares @ stances * 2 + 3)
        lean[[NAMES.index(name) for name in disputed]] = 0
        return self._for_options(lean)

    def conformity(self) -> float:
        """Above 0, they go with a scenario's majority even more than their teammates do."""
        pull = np.log(self.shares / self._outlook.bases[self.columns])
        pull -= sums_by(self.scenarios, pull * self.shares)
        return float(self._surprise @ pull / (self.shares @ pull**2 + 5))

    def _for_options(self, lean: Floats) -> Floats:
        return np.asarray(stances_of(self._outlook.options) @ lean)

    def _around(self, at: float, seconds: float) -> Floats:
        weights = np.exp(-np.abs(self._times - at) / seconds)
        around: Floats = self._same_label @ (weights * self._surprise) / (weights @ self.taken + 2)
        return around
