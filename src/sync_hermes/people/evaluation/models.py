"""A snapshot: what was known before one choice, and what was predicted from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sync_hermes.api.evaluation import Condition
from sync_hermes.people.forecasts.model.logit import probabilities


class Snapshot(NamedTuple):
    choice_id: int
    person_id: int
    context_id: int | None
    options: Sequence[str] = ()  # Empty if too few options were known to predict.
    tally: Sequence[int] = ()
    # The features, with a row for each option.
    clues: NDArray[np.float16] = np.zeros(0, np.float16)
    predictions: Mapping[Condition, list[float]] = {}
    taken: int | None = None
    in_hindsight: bool = False


class PersonalContext(NamedTuple):
    id: int
    text: str


def prediction_from(odds: ArrayLike) -> list[float]:
    """Turns an LLM's odds into probabilities. None is 0, which would make the log loss infinite."""
    given = np.asarray(odds, float)
    shares: list[float] = probabilities(np.log(given + 1e-9)).round(5).tolist()
    return shares
