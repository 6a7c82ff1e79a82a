"""Matches hand-written phrases for each signal, as a check that is independent of the networks.

The networks are unreliable on text unlike their training examples, as real writing often is.
"""

import re
from collections import defaultdict
from collections.abc import Set
from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.models import Scores
from sync_hermes.people.signals.text.words import plain, stem, words

_PLAIN_WORDS = 14
_GAP = r"(?:[\w'-]+ ){0,3}"
_SIGNS = str.maketrans({"$": " dollars ", "€": " euros ", "£": " pounds ", "%": " percent "})
_NOT_WORDS = re.compile(r"[^\w'.,;:!?-]+")


class Cue(IntEnum):
    NONE = 0
    SUGGESTS = 1
    STATES = 2


_ODDS = {Cue.NONE: -2.5, Cue.SUGGESTS: -1.5, Cue.STATES: 2.5}
# A short sentence in familiar words is like the training examples, so trust the networks more.
_PLAIN_ODDS = {Cue.NONE: -1.75, Cue.SUGGESTS: -0.75, Cue.STATES: 2.5}


def cue_odds(text: str, known: Set[str]) -> Scores:
    """What the text's cues add to each signal's log odds. `known` holds the familiar stems."""
    stems = [stem(word) for word in words(text)]
    odds = _PLAIN_ODDS if len(stems) <= _PLAIN_WORDS and set(stems) <= known else _ODDS
    return np.array([odds[cue] for cue in cues(text)])


def cues(text: str) -> list[Cue]:
    """The strongest cue for each signal, in catalog order."""
    text = _NOT_WORDS.sub(" ", plain(text).lower().translate(_SIGNS))
    return [_cue(text, signal) for signal in NAMES]


def _cue(text: str, signal: str) -> Cue:
    patterns = _patterns()
    if mimics := patterns.get(f"{signal} mimics"):
        text = mimics.sub(";", text)
    if patterns[f"{signal} states"].search(text):
        return Cue.STATES
    return Cue.SUGGESTS if patterns[f"{signal} suggests"].search(text) else Cue.NONE


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    sections: dict[str, list[str]] = defaultdict(list)
    heading = ""
    for line in files(__package__).joinpath("cues.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("#"):
            sections[heading] += [_expression(phrase) for phrase in line.lower().split(", ")]
    return {name: re.compile(rf"\b(?:{'|'.join(each)})\b") for name, each in sections.items()}


def _expression(phrase: str) -> str:
    def word(choices: str) -> str:
        # People leave apostrophes out.
        return choices.replace("/", "|").replace("*", r"\w*").replace("'", "'?")

    return "".join(_GAP if each == "..." else f"(?:{word(each)}) " for each in phrase.split())[:-1]
