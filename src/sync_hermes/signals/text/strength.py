"""From the heads' probabilities to how strongly a passage shows each signal.

The heads are fitted on short, plain sentences and are too sure of anything else. Doubt is a power
that a probability is raised to, which costs a near certainty little and a guess much.
"""

from collections.abc import Mapping, Set

import numpy as np

from sync_hermes.signals.text.cues import cues
from sync_hermes.signals.text.heads import Scores
from sync_hermes.signals.text.passages import Passage
from sync_hermes.signals.text.words import stem, words

_PLAIN_WORDS = 13
_FEW_WORDS = 4
_DOUBT_OF_FEW_WORDS = 1.0
_DOUBT_OF_STRANGE_WORD = 0.6
_DOUBT_OF_CLAUSE = 1.5  # Out of its sentence, a clause is easier to misread.


def strength(passage: Passage, probabilities: Mapping[str, Scores], known: Set[str]) -> Scores:
    """For each signal, the best of the passage's readings. `known` holds English stems."""
    whole, *clauses = (_of_reading(each, probabilities[each], known) for each in passage.readings)
    best: Scores = np.max([whole, *(clause**_DOUBT_OF_CLAUSE for clause in clauses)], axis=0)
    return best


def _of_reading(reading: str, probabilities: Scores, known: Set[str]) -> Scores:
    cued, telling = np.reshape(cues(reading), (2, -1))
    doubt = _doubt(words(reading), known)
    # "Cheaper and safer" gives two reasons, so a signal that is named has only "none" to beat.
    unrivalled = probabilities / (probabilities + max(1 - probabilities.sum(), 1e-6))
    doubted = probabilities ** np.where(cued, np.sqrt(doubt), doubt)
    return np.where(telling, unrivalled, doubted)


def _doubt(reading: list[str], known: Set[str]) -> float:
    return (
        max(1, len(reading) / _PLAIN_WORDS)
        + _DOUBT_OF_FEW_WORDS * (len(reading) <= _FEW_WORDS)
        + _DOUBT_OF_STRANGE_WORD * sum(stem(word) not in known for word in reading)
    )
