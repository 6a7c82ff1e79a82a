"""What answers to made-up dilemmas show, and how much they weigh beside real decisions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.expectation import as_rows, as_vector
from sync_hermes.signals.history import Quote
from sync_hermes.signals.sentences import Sentences
from sync_hermes.signals.statistics import Floats

_FIRST_WEIGHT = 0.5  # Of an answer, where a real reason weighs 1.
_HALVED_BY = 8  # Real reasons.

# How often someone who leans to a signal takes it, when it is on offer: nearly always, or mostly.
_FAITHFULNESS = np.array([[0.95], [0.8]])
# Someone who answers at random is given any leaning less often than this, whenever they stop.
_BY_CHANCE = 0.05


class Hypothetical(NamedTuple):
    """One answer. Each option stood for one signal."""

    dilemma: str
    question: str
    choice: str
    offered: Sequence[str]
    taken: str
    quotes: dict[str, Quote]  # Of the why, by signal.


class Observed(NamedTuple):
    """Observations by signals."""

    shown: Floats
    expected: Floats


def without_repeats(answers: Sequence[Hypothetical]) -> list[Hypothetical]:
    """A sentence that is given for several answers is one reason."""
    said = {name: Sentences() for name in NAMES}
    return [
        one._replace(quotes={name: q for name, q in one.quotes.items() if said[name].add(q.text)})
        for one in answers
    ]


def offered_and_taken(answers: Sequence[Hypothetical]) -> tuple[Floats, Floats]:
    """Answers by signals."""
    offered = as_rows([as_vector(one.offered) for one in answers])
    return offered, as_rows([as_vector([one.taken]) for one in answers])


def leanings(answers: Sequence[Hypothetical], disputed: Collection[str] = ()) -> list[str]:
    """The signals that were taken more often than chance explains, clearest first.

    The dilemmas are picked by the answers so far, and a person stops when they like, so a test of
    counts would not hold. A likelihood ratio against chance does: by Ville's inequality, luck ever
    carries it past x less than one time in x.
    """
    offered, taken = offered_and_taken(answers)
    by_luck = 1 / offered.sum(axis=1, keepdims=True)
    faithful = _FAITHFULNESS[:, :, None]
    steps = np.where(taken, faithful / by_luck, (1 - faithful) / (1 - by_luck)) ** offered
    ratios = steps.prod(axis=1).mean(axis=0)
    clear = [n for n in np.argsort(-ratios, kind="stable") if ratios[n] >= len(NAMES) / _BY_CHANCE]
    return [NAMES[n] for n in clear if NAMES[n] not in disputed]


def weight_beside(real_evidence: float) -> float:
    return _FIRST_WEIGHT * _HALVED_BY / (_HALVED_BY + real_evidence)


def observations(answers: Sequence[Hypothetical], reference: Floats) -> Observed:
    """A row for each pick, and one for each why.

    A why that names the signal of the option taken only repeats the pick, and adds nothing.
    """
    offered, taken = offered_and_taken(answers)
    shown, expected = [*taken], [*(offered / offered.sum(axis=1, keepdims=True))]
    for one, prompted in zip(answers, taken, strict=True):
        if (unprompted := as_vector(one.quotes) * (1 - prompted)).any():
            shares = reference * (1 - prompted)
            shown.append(unprompted)
            expected.append(1 - (1 - shares / shares.sum()) ** unprompted.sum())
    return Observed(as_rows(shown), as_rows(expected))
