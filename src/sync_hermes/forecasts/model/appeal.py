"""How readily people in general agree with a statement, judged by its wording alone.

`training/build_appeal.py` fits it to made-up statements with a model's guesses of their votes.
"""

from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np

from sync_hermes.forecasts.model.ballots import Ballot, Floats, Option

FILE_NAME = "appeal.npy"


class Answer(IntEnum):
    ASSENT = 0
    DISSENT = 1
    PASS = 2


ANSWERS = {
    **dict.fromkeys(("agree", "yes", "for", "approve", "accept", "support"), Answer.ASSENT),
    **dict.fromkeys(("disagree", "no", "against", "reject", "decline", "oppose"), Answer.DISSENT),
    **dict.fromkeys(("pass", "abstain", "unsure", "skip"), Answer.PASS),
}


def appeal_of(ballot: Ballot, option: Option) -> float:
    """The share by which this answer should come more often than it does to other statements."""
    if (answer := ANSWERS.get(option.label)) is None:
        return 0.0
    weights = _weights()[:, answer]
    return float(ballot.meaning @ weights[:-1] + weights[-1])


@cache
def _weights() -> Floats:
    """A row for each dimension of the meaning and one for the bias; a column for each answer."""
    with files(__package__).joinpath(FILE_NAME).open("rb") as file:
        return np.asarray(np.load(file))
