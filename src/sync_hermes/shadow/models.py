"""A snapshot: what was known before one choice, and what was predicted from it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.api.shadow import Condition


class Snapshot(NamedTuple):
    choice_id: int
    person_id: int
    context_id: int | None
    options: Sequence[str] = ()  # None of them, where too few were known to predict.
    tally: Sequence[int] = ()
    clues: NDArray[np.float16] = np.zeros(0, np.float16)  # A row for each option.
    block: str | None = None
    predictions: Mapping[Condition, list[float]] = {}
    taken: int | None = None


class PersonalContext(NamedTuple):
    id: int
    text: str
