"""Made-up teams whose camps are known, as the records that team views are computed from."""

from typing import NamedTuple

import numpy as np

from sync_hermes.teams.views.record import Array, Scenario, TeamRecord

YES_OR_NO = ("Yes", "No")
THREE_WAYS = ("Build", "Buy", "Rent")

_CONTESTED = 0.7  # The share of scenarios in which camps differ.


class Team(NamedTuple):
    camps: tuple[int, ...]  # The camps' sizes. A team of one camp votes at random.
    scenarios: int
    options: tuple[str, ...] = YES_OR_NO
    noise: float = 0  # How often someone votes against their camp.
    absent: float = 0  # Half of these votes are missing, and half are passes.
    lopsided: bool = False  # Without camps: each scenario has odds of its own.
    habit: float = 0  # The spread between people of the log odds of the first option.

    @property
    def camp_of(self) -> Array:
        return np.repeat(np.arange(len(self.camps)), self.camps)

    def record(self, seed: int) -> TeamRecord:
        random = np.random.default_rng(seed)
        odds = np.log([self._odds(random)[self.camp_of] for _ in range(self.scenarios)])
        odds[:, :, 0] += random.normal(0, self.habit, sum(self.camps))
        taken = (odds + random.gumbel(size=odds.shape)).argmax(axis=2)
        luck = random.random(taken.shape)
        taken[luck < self.absent] = len(self.options)
        taken[luck < self.absent / 2] = -1
        return _record_of(taken, (*self.options, "Pass"))

    def _odds(self, random: np.random.Generator) -> Array:
        """Returns the odds in one scenario, as a camp-by-option matrix."""
        camps, options = len(self.camps), len(self.options)
        if camps == 1:
            return random.dirichlet(np.ones(options), 1) if self.lopsided else np.ones((1, options))
        positions = np.full(camps, random.integers(options))
        contested = random.random() < _CONTESTED
        while contested and len(set(positions)) == 1:
            positions = random.integers(options, size=camps)
        return np.where(np.eye(options)[positions], 1 - self.noise, self.noise / (options - 1))


def _record_of(taken: Array, texts: tuple[str, ...]) -> TeamRecord:
    """Builds a record from a scenario-by-person matrix. -1 is no vote, the last text a pass."""
    scenarios, people = taken.shape
    where, who = np.nonzero(taken >= 0)
    options, option = np.unique(where * len(texts) + taken[where, who], return_inverse=True)
    scenario_of, text_of = np.divmod(options, len(texts))
    return TeamRecord(
        ids=np.arange(people),
        names=[f"p{at}" for at in range(people)],
        idle_days=np.zeros(people),
        leans=np.zeros((people, 0)),
        scenarios=[Scenario(f"s{at}", "", None, "2025-Q1") for at in range(scenarios)],
        meanings=np.zeros((scenarios, 0)),
        usual_agreement=np.full(scenarios, 0.5),
        options=[texts[at] for at in text_of],
        scenario_of=scenario_of,
        is_side=text_of < len(texts) - 1,
        scenario_of_compared=scenario_of,
        is_self_recorded=np.zeros(1, bool),
        batch_of=np.zeros(len(who), int),
        compared=option,
        votes=np.column_stack([who, option]),
        reasons=np.zeros((0, 3), int),
        citations=np.zeros((0, 3), int),
    )
