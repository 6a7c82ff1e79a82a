"""Finds explicit decisions by dialogue act: announced, or proposed and then accepted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sync_hermes.teams.decisions.offline.scorers import Array, Linear
from sync_hermes.teams.decisions.offline.segment import Segment

ACTS = ("decides", "proposes", "assents", "objects", "other")

_DECIDES, _PROPOSES, _ASSENTS, _OBJECTS, _OTHER = range(5)
_CLEAR = 0.5
_ANSWER_WITHIN = 4  # Sentences.
# A bare "okay" may accept, or only acknowledge.
_NODS = frozenset({"okay", "alright", "yes", "yep", "sure", "fine", "great", "perfect"})
_NOD = (0, 0, 0.7, 0, 0.3)
_DECLARATION = re.compile(
    r"(\w+, )?((so|and|then) )?(we('ve| have)? (decided|agreed) (to|on|that)|decision:) ",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"(no|nope|nah)[,.!]", re.IGNORECASE)


class Exchange(NamedTuple):
    stated: int
    accepted: int | None
    clarity: float


def act_chances(segment: Segment, model: Linear) -> Array:
    """Returns the probability of each dialogue act: a row per sentence, a column per `ACTS`."""
    acts: Array = np.exp(model.scores(segment))
    acts /= acts.sum(axis=1, keepdims=True)
    for row, wording in enumerate(segment.wordings):
        if wording.frame and _NODS.issuperset(wording.frame):
            acts[row] = _NOD
        elif _DECLARATION.match(segment.sentences[row].text):
            acts[row] = np.eye(len(ACTS))[_DECIDES]
        elif _REFUSAL.match(segment.sentences[row].text) and acts[row].argmax() == _OTHER:
            acts[row] = np.eye(len(ACTS))[_OBJECTS]
    return acts


def plain_decisions(segment: Segment, model: Linear) -> Iterator[Exchange]:
    acts = act_chances(segment, model)
    for row in np.flatnonzero(segment.has_subject).tolist():
        announced, put = acts[row, _DECIDES], acts[row, [_DECIDES, _PROPOSES]].sum()
        if put < _CLEAR:
            continue
        answer = _answer(segment, acts, row)
        if answer is not None and acts[answer].argmax() == _OBJECTS:
            continue
        if answer is not None and put * acts[answer, _ASSENTS] > _CLEAR:
            yield Exchange(row, answer, float(max(announced, put * acts[answer, _ASSENTS])))
        elif announced > _CLEAR and not segment.sentences[row].text.endswith("?"):
            yield Exchange(row, None, float(announced))


def _answer(segment: Segment, acts: Array, row: int) -> int | None:
    """Returns the row of the clearest yes or the first no, before the next proposal."""
    speaker = segment.sentences[row].speaker
    yeses: list[int] = []
    for later in range(row + 1, min(row + 1 + _ANSWER_WITHIN, len(acts))):
        act = acts[later].argmax()
        if act in (_DECIDES, _PROPOSES) and segment.wordings[later].subject:
            break
        # Skip the proposer's own sentences until someone else has spoken.
        if speaker is not None and segment.sentences[later].speaker == speaker:
            continue
        speaker = None
        if act == _OBJECTS and not yeses and acts[later, act] > _CLEAR:
            return later
        if act == _ASSENTS:
            yeses.append(later)
        elif "?" in segment.wordings[later].frame:
            break  # A yes would now answer this question.
    return max(yeses, key=lambda each: acts[each, _ASSENTS], default=None)
