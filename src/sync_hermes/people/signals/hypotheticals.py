"""Measures interview answers, and sets their weight beside real decisions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import as_rows, as_vector
from sync_hermes.people.signals.models import Quote
from sync_hermes.people.signals.sentences import Sentences
from sync_hermes.people.signals.statistics import Floats

_FIRST_WEIGHT = 0.5  # An answer's weight when there are no real reasons, each of which weighs 1.
_HALVED_BY = 8  # This many real reasons halve an answer's weight.

# Two hypotheses for how often someone who leans to a signal picks it when it is offered.
_FAITHFULNESS = np.array([[0.95], [0.8]])
# The most that random answers risk showing any leaning, whenever the person stops.
_BY_CHANCE = 0.05


class Hypothetical(NamedTuple):
    """One interview answer. Each option stood for one signal."""

    dilemma: str
    question: str
    choice: str
    offered: Sequence[str]
    taken: str
    quotes: dict[str, Quote]  # Quotes from the person's explanation, by signal.


class Observed(NamedTuple):
    """Two matrices with a row for each observation and a column for each signal."""

    shown: Floats
    expected: Floats


def without_repeats(answers: Sequence[Hypothetical]) -> list[Hypothetical]:
    """Drops repeated quotes, so that a sentence given for several answers counts once."""
    said = {name: Sentences() for name in NAMES}
    return [
        one._replace(quotes={name: q for name, q in one.quotes.items() if said[name].add(q.text)})
        for one in answers
    ]


def offered_and_taken(answers: Sequence[Hypothetical]) -> tuple[Floats, Floats]:
    """Returns two 0/1 matrices with a row for each answer and a column for each signal."""
    offered = as_rows([as_vector(one.offered) for one in answers])
    return offered, as_rows([as_vector([one.taken]) for one in answers])


def leanings(answers: Sequence[Hypothetical], disputed: Collection[str] = ()) -> list[str]:
    """Returns the signals that were picked more often than chance explains, clearest first.

    Dilemmas depend on earlier answers, and a person stops when they like, so a test of counts would
    be invalid. A likelihood ratio is valid: by Ville's inequality, the chance that it ever passes x
    by luck is under 1/x.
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
    """Returns a row for each pick, and one for each explanation that adds another signal.

    An explanation that names the chosen option's signal only repeats the pick.
    """
    offered, taken = offered_and_taken(answers)
    shown, expected = [*taken], [*(offered / offered.sum(axis=1, keepdims=True))]
    for one, prompted in zip(answers, taken, strict=True):
        if (unprompted := as_vector(one.quotes) * (1 - prompted)).any():
            shares = reference * (1 - prompted)
            shown.append(unprompted)
            expected.append(1 - (1 - shares / shares.sum()) ** unprompted.sum())
    return Observed(as_rows(shown), as_rows(expected))
