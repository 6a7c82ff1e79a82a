"""Features from a person's own earlier choices."""

from collections.abc import Collection

import numpy as np

from sync_hermes.people.forecasts.model.ballots import Floats
from sync_hermes.people.forecasts.model.team_prior import TeamPrior, sums_by
from sync_hermes.people.forecasts.model.vote_index import Past, stances_of
from sync_hermes.people.signals.catalog import NAMES

_LATEST_COLUMNS = 900
_SITTING_SECONDS = 60
_SEASON_SECONDS = 60 * 86_400


class History:
    """The options of the other scenarios that the person answered, and which ones they chose."""

    def __init__(self, past: Past, team_prior: TeamPrior) -> None:
        self._team_prior = team_prior
        self._reasons = [shown for scenario, shown in past.reasons if scenario != team_prior.number]
        scenario_of = team_prior.columns.scenario
        chosen = np.array(past.columns, np.intp)
        times = np.full(len(team_prior.alike.closeness) + 1, np.nan)
        times[scenario_of[chosen]] = past.times
        times[team_prior.number] = np.nan
        self.columns = np.flatnonzero(~np.isnan(times[scenario_of]))[-_LATEST_COLUMNS:]
        self.scenarios = scenario_of[self.columns]
        self.choices = int(np.count_nonzero(~np.isnan(times)))
        self.shares = team_prior.shares[self.columns]
        self.taken = np.bincount(chosen, minlength=len(scenario_of))[self.columns].astype(float)
        self._times = times[self.scenarios]
        self._same_label = team_prior.same_label[:, self.columns]

        # How often they chose each label, against what a teammate would have in the same scenarios.
        labels = team_prior.columns.label[self.columns]
        taken, expected = np.bincount(labels, self.taken), np.bincount(labels, self.shares)
        habitual = self.shares * ((taken + 2) / (expected + 2))[labels]
        self._surprise = self.taken - habitual / sums_by(self.scenarios, habitual)
        self.habit: Floats = np.log(
            (self._same_label @ self.taken + 2) / (self._same_label @ self.shares + 2)
        )

    def in_like_scenarios(self) -> Floats:
        return np.asarray(
            self._same_label @ (self._team_prior.bearing[self.columns] * self._surprise)
        )

    def in_this_sitting(self, at: float) -> Floats:
        return self._around(at, _SITTING_SECONDS)

    def lately(self, at: float) -> Floats:
        return self._around(min(at, self._times.max(initial=0)), _SEASON_SECONDS)

    def taste(self) -> Floats:
        return self._team_prior.by_wording(self.columns, self._surprise)

    def by_reasons(self, disputed: Collection[str]) -> Floats:
        """Scores each option by how often the person's reasons cite its signals."""
        cited = [name for shown in self._reasons for name in shown if name not in disputed]
        counts = np.array([cited.count(name) for name in NAMES])
        lean = (counts - len(cited) / len(NAMES)) / (len(self._reasons) + 3)
        return self._for_options(lean)

    def by_sides(self, disputed: Collection[str]) -> Floats:
        """Scores each option by how often the person chose options with the same signals."""
        stances = self._team_prior.columns.stances[self.columns]
        lean = (self.taken - self.shares) @ stances / (self.shares @ stances * 2 + 3)
        lean[[NAMES.index(name) for name in disputed]] = 0
        return self._for_options(lean)

    def conformity(self) -> float:
        """Returns above 0 if the person follows a scenario's majority more than teammates do."""
        pull = np.log(self.shares / self._team_prior.bases[self.columns])
        pull -= sums_by(self.scenarios, pull * self.shares)
        return float(self._surprise @ pull / (self.shares @ pull**2 + 5))

    def _for_options(self, lean: Floats) -> Floats:
        return np.asarray(stances_of(self._team_prior.options) @ lean)

    def _around(self, at: float, seconds: float) -> Floats:
        weights = np.exp(-np.abs(self._times - at) / seconds)
        around: Floats = self._same_label @ (weights * self._surprise) / (weights @ self.taken + 2)
        return around
