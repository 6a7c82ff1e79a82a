"""How readily people in general agree with a statement, judged by its wording alone.

`training/build_appeal.py` fits it to made-up statements with a model's guesses of their votes.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from sync_hermes.forecasts.model.ballots import Ballot, Floats, Option

FILE_NAME = "appeal.npy"

# Only these: a Yes or a For answers a question or a proposal, which the statements are not.
_ANSWERS = ("agree", "disagree", "pass")


def appeal_of(ballot: Ballot, option: Option) -> float:
    """The share by which this answer should come more often than it does to other statements."""
    if option.label not in _ANSWERS:
        return 0.0
    weights = _weights()[:, _ANSWERS.index(option.label)]
    return float(ballot.meaning @ weights[:-1] + weights[-1])


@cache
def _weights() -> Floats:
    """A row for each dimension of the meaning and one for the bias; a column for each answer."""
    with files(__package__).joinpath(FILE_NAME).open("rb") as file:
        return np.asarray(np.load(file))
