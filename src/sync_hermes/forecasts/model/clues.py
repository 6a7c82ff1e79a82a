"""All that speaks for or against each option, for one person, as a few numbers."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from sync_hermes.forecasts.model.ballots import Ballot, Floats, Option
from sync_hermes.forecasts.model.crowd import Crowd
from sync_hermes.forecasts.model.history import History
from sync_hermes.forecasts.model.memory import Memory
from sync_hermes.forecasts.model.outlook import Outlook


class Source(Enum):
    BASE = auto()  # How often the team takes each option.
    OWN = auto()  # The person's choices and reasons.
    TEAM = auto()  # How others take such a scenario, and how they took this one.


class Clue(NamedTuple):
    name: str
    source: Source
    weight: float  # Before a team's own votes say otherwise.
    doubt: float  # The standard deviation of that belief.


# The first three are the same for all who answer a scenario, so a team has few cases of them to
# learn from, however many votes. Their doubt is small on that account.
CLUES = (
    Clue("base rate", Source.BASE, 0.95, 0.05),
    Clue("like scenarios", Source.TEAM, 0.9, 0.1),
    Clue("appeal", Source.TEAM, 0.8, 0.15),
    Clue("team's taste", Source.TEAM, 2.0, 1.0),
    Clue("habit", Source.OWN, 0.9, 0.4),
    Clue("own choices in like scenarios", Source.OWN, 1.0, 0.5),
    Clue("this sitting", Source.OWN, 0.5, 0.5),
    Clue("lately", Source.OWN, 0.5, 0.5),
    Clue("taste", Source.OWN, 2.0, 1.0),
    Clue("reasons", Source.OWN, 1.5, 1.0),
    Clue("sides", Source.OWN, 1.5, 1.0),
    Clue("conformity", Source.TEAM, 0.5, 0.3),
    Clue("tally", Source.TEAM, 1.0, 0.3),
    Clue("people like them", Source.TEAM, 1.0, 0.5),
    Clue("people like them where it tells", Source.TEAM, 1.0, 0.5),
    Clue("linked choices", Source.TEAM, 0.8, 0.5),
)
_COLUMNS = {clue.name: column for column, clue in enumerate(CLUES)}


class Clues(NamedTuple):
    """Each table has a row for each option, and a column for each of `CLUES`."""

    as_new: Floats  # As if nobody else had answered.
    as_it_stands: Floats
    base: Floats  # The team's base rates.
    anyone: Floats  # Those of everyone but the person.
    majority: Floats  # The team's, moved by the others' votes.
    own_choices: int
    other_votes: int
    tally: list[int]  # Of those, the ones for each option.

    def without_votes(self) -> "Clues":
        return self._replace(as_it_stands=self.as_new, majority=self.base, other_votes=0, tally=[])


def gather(
    memory: Memory,
    person_id: int,
    ballot: Ballot,
    options: Sequence[Option],
    at: float,
    disputed: Collection[str] = (),
) -> Clues:
    """Never from the person's own vote on this ballot, if the memory holds one."""
    outlook = Outlook(memory, ballot, options)
    history = History(memory.pasts[person_id], outlook)
    crowd = Crowd(memory, outlook, history, person_id)
    by_text, conformity = np.log(outlook.expected / outlook.base), history.conformity()
    as_new = {
        "base rate": np.log(outlook.base),
        "like scenarios": by_text,
        "appeal": outlook.appeal(),
        "team's taste": outlook.team_taste(),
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
            "conformity": conformity * np.log(crowd.shares / outlook.base),
            "tally": np.log(crowd.shares / outlook.expected),
            "people like them": crowd.like_them_in_general(),
            "people like them where it tells": crowd.like_them_where_it_tells(),
            "linked choices": crowd.linked_choices(),
        }
    return Clues(
        as_new=_table(as_new, len(options)),
        as_it_stands=_table(as_new | by_votes, len(options)),
        base=outlook.base,
        anyone=outlook.base_without(memory.pasts[person_id]),
        majority=crowd.shares_given(outlook.base),
        own_choices=history.choices,
        other_votes=crowd.all_voters,
        tally=crowd.tally.tolist(),
    )


def _table(found: Mapping[str, Floats], options: int) -> Floats:
    table = np.zeros((options, len(CLUES)))
    for name, values in found.items():
        table[:, _COLUMNS[name]] = values
    return table
