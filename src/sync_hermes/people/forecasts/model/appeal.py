"""How readily people in general agree with a statement, judged by its wording alone.

`training/build_appeal.py` fits it to made-up statements with a model's guesses of their votes.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from sync_hermes.people.choices.sides import sides_of
from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Option

FILE_NAME = "appeal.npy"

# Yes and For are left out: they answer questions or proposals, and the model knows statements.
_ANSWERS = ("agree", "disagree", "pass")


def appeal_of(ballot: Ballot, option: Option) -> float:
    """Returns how much larger this answer's share should be than for an average statement."""
    if option.label not in _ANSWERS:
        return 0.0
    offered = [one.text for one in (*ballot.options, option)]
    if option.label == "pass" and sides_of(offered)[option.text]:
        return 0.0  # Beside Buy or Fail, Pass is not an abstention.
    weights = _weights()[:, _ANSWERS.index(option.label)]
    return float(ballot.meaning @ weights[:-1] + weights[-1])


@cache
def _weights() -> Floats:
    """A row for each dimension of the meaning and one for the bias; a column for each answer."""
    with files(__package__).joinpath(FILE_NAME).open("rb") as file:
        return np.asarray(np.load(file))
