"""How well a person's record has foretold their own reasons."""

import numpy as np
from numpy.typing import NDArray

from sync_hermes.signals.statistics import Floats, wilson_interval

_FORETELLING = 2  # Signals.


def leaders(cited: Floats) -> NDArray[np.bool_]:
    """In each row, the two signals cited most. One that was never cited is not among them."""
    rank = np.argsort(np.argsort(-cited, axis=-1, kind="stable"), axis=-1)
    return (rank < _FORETELLING) & (cited > 0)


def confidence(shown: Floats, weights: Floats) -> float:
    """A floor under the share of next reasons that will cite one of the two leading signals.

    Each reason, in history order, is tried against the leaders of those before it, so no reason
    helps to foretell itself. The floor is the low end of a 95% interval of the hit rate.
    """
    if not len(shown):
        return 0.0
    cited = np.cumsum(shown * weights[:, None], axis=0)
    hits = (leaders(cited[:-1]) * shown[1:]).any(axis=1)
    # Kish's sample size, which fades too where even the newest reason is old.
    effective = weights.max() * weights.sum() ** 2 / (weights @ weights)
    low, _ = wilson_interval(effective * (weights[1:] @ hits) / weights.sum(), effective)
    return round(float(low), 2)
