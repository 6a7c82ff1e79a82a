"""How much a choice still weighs."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np

from sync_hermes.signals.history import Pick, Reason
from sync_hermes.signals.statistics import Floats

HALF_LIFE = timedelta(days=365)


def recency(weighed: Sequence[Reason | Pick], picks: Iterable[Pick]) -> Floats:
    """Counted back from the latest of the person's picks, so that no profile ages in the store.

    An undated choice has no age, and makes no other older.
    """
    latest = max((pick.decided_at for pick in picks if pick.dated), default=None)
    ages = [(latest - one.decided_at) / HALF_LIFE if latest and one.dated else 0 for one in weighed]
    return np.exp2(-np.array(ages, dtype=np.float64))
