"""Computes the features of each option, for one person and one ballot."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Option
from sync_hermes.people.forecasts.model.crowd import Crowd
from sync_hermes.people.forecasts.model.history import History
from sync_hermes.people.forecasts.model.team_prior import TeamPrior
from sync_hermes.people.forecasts.model.vote_index import VoteIndex


class Source(Enum):
    BASE = auto()  # How often the team takes each option.
    OWN = auto()  # The person's choices and reasons.
    TEAM = auto()  # Teammates' votes on similar scenarios, and on this one.


class Feature(NamedTuple):
    name: str
    source: Source
    weight: float  # The prior mean, before fitting on a team's votes.
    deviation: float  # The prior's standard deviation.


# The first three are the same for everyone who answers a scenario, so even many votes give few
# independent cases to fit them on. That is why their priors are narrow.
FEATURES = (
    Feature("base rate", Source.BASE, 0.95, 0.05),
    Feature("like scenarios", Source.TEAM, 0.9, 0.1),
    Feature("appeal", Source.TEAM, 0.8, 0.15),
    Feature("team's taste", Source.TEAM, 2.0, 1.0),
    Feature("habit", Source.OWN, 0.9, 0.4),
    Feature("own choices in like scenarios", Source.OWN, 1.0, 0.5),
    Feature("this sitting", Source.OWN, 0.5, 0.5),
    Feature("lately", Source.OWN, 0.5, 0.5),
    Feature("taste", Source.OWN, 2.0, 1.0),
    Feature("reasons", Source.OWN, 1.5, 1.0),
    Feature("sides", Source.OWN, 1.5, 1.0),
    Feature("conformity", Source.TEAM, 0.5, 0.3),
    Feature("tally", Source.TEAM, 1.0, 0.3),
    Feature("people like them", Source.TEAM, 1.0, 0.5),
    Feature("people like them where it tells", Source.TEAM, 1.0, 0.5),
    Feature("linked choices", Source.TEAM, 0.8, 0.5),
)
_COLUMNS = {feature.name: column for column, feature in enumerate(FEATURES)}


class Features(NamedTuple):
    """Each table has a row for each option, and a column for each of `FEATURES`."""

    as_new: Floats  # As if nobody else had answered.
    as_it_stands: Floats
    base: Floats  # The team's base rates.
    anyone: Floats  # The base rates of everyone but the person.
    majority: Floats  # The team's base rates, updated by the others' votes on this ballot.
    own_choices: int
    other_votes: int
    tally: list[int]  # The others' votes for each option.

    def without_votes(self) -> "Features":
        return self._replace(as_it_stands=self.as_new, majority=self.base, other_votes=0, tally=[])


def compute_features(
    index: VoteIndex,
    person_id: int,
    ballot: Ballot,
    options: Sequence[Option],
    at: float,
    disputed: Collection[str] = (),
) -> Features:
    """Computes the features, ignoring the person's own vote on this ballot if there is one."""
    team_prior = TeamPrior(index, ballot, options)
    history = History(index.pasts[person_id], team_prior)
    crowd = Crowd(index, team_prior, history, person_id)
    by_text, conformity = np.log(team_prior.expected / team_prior.base), history.conformity()
    as_new = {
        "base rate": np.log(team_prior.base),
        "like scenarios": by_text,
        "appeal": team_prior.appeal(),
        "team's taste": team_prior.team_taste(),
        "habit": history.habit,
        "own choices in like scenarios": history.in_like_scenarios(),
        "this sitting": history.in_this_sitting(at),
        "lately": history.lately(at),
        "taste": history.taste(),
        "reasons": history.by_reasons(disputed),
        "sides": history.by_sides(disputed),
        "conformity": conformity * by_text,
    }
    by_votes = {}
    if crowd.voters:
        by_votes = {
            "conformity": conformity * np.log(crowd.shares / team_prior.base),
            "tally": np.log(crowd.shares / team_prior.expected),
            "people like them": crowd.by_similar_voters(),
            "people like them where it tells": crowd.by_similar_voters_on_linked_scenarios(),
            "linked choices": crowd.linked_choices(),
        }
    return Features(
        as_new=_table(as_new, len(options)),
        as_it_stands=_table(as_new | by_votes, len(options)),
        base=team_prior.base,
        anyone=team_prior.base_without(index.pasts[person_id]),
        majority=crowd.shares_given(team_prior.base),
        own_choices=history.choices,
        other_votes=crowd.all_voters,
        tally=crowd.tally.tolist(),
    )


def _table(found: Mapping[str, Floats], options: int) -> Floats:
    table = np.zeros((options, len(FEATURES)))
    for name, values in found.items():
        table[:, _COLUMNS[name]] = values
    return table
