"""Rules for whether an option can stand for a signal, and which signals a choice goes against."""

import re
from collections.abc import Sequence

import numpy as np

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.models import Scores
from sync_hermes.people.signals.text.words import plain

_OPPOSED = re.compile(
    r"""\b(?:not|cannot|dont|never|without)\b | n't\b
      | ^(?:no(?!\ one)|skip|ignore|break|cancel|scrap|drop|deny|reject|stop|end|abolish|remove
           |bypass|waive|oppose|restrict|spend(?!\ less))\b
      | (?<!too\ )(?<!less\ )(?<!least\ )\b
        (?:secret(?:ly)?|confidential|hid(?:e|den)|withhold|conceal|risk(?:y|ier|iest)|high-risk
          |(?:take|accept)\ the\ risk|gamble|forced?|mandatory|compulsory|expensive|pric(?:y|ier)
          |costl(?:y|ier)|short-term|unequal(?:ly)?|more\ than\ (?:others|the\ rest))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OPINION = re.compile(
    r"\b(?:should|must|ought|needs?|ha(?:ve|s) to|deserves?|right to|important|matters?|priority"
    r"|too|unfair|unjust|wrong|would|prefer|want|let)\b|'d\b",
    re.IGNORECASE,
)
# Matches the main verb of a statement of fact. A verb after "until" or "what" does not count.
_STATEMENT = re.compile(
    r"^(?:I|my)\b|^(?:(?!\b(?:until|what|that|who|if|so|where)\b).)*"
    r"\b(?:is|are|was|were|will|has|could)\b",
    re.IGNORECASE,
)

# A leaning runs from -1, for an option that sacrifices a signal, to 1 for one that serves it.
_LEAST_GAP = 0.7
# The chosen option must itself lean against: passing over a cheap option may mean spending nothing.
_LEAST_AGAINST = 0.1
_MOST_OPTION_WORDS = 12  # The model learned from short options, and would misread a long statement.


def may_take_stance(text: str) -> bool:
    """Whether the text proposes or judges something, and does not oppose what it names.

    The model cannot tell: it embeds "keep it secret" near "publish it", and a fact near an opinion.
    """
    text = plain(text)
    if _OPPOSED.search(text):
        return False
    return _OPINION.search(text) is not None or _STATEMENT.search(text) is None


def may_lean(option: str) -> bool:
    return len(option.split()) <= _MOST_OPTION_WORDS


def leaning(labels: Sequence[str], chances: Scores) -> Scores:
    """Returns each signal's leaning, from the chances of labels like `thrift` and `not thrift`."""
    chance = dict(zip(labels, chances, strict=True))
    return np.array([chance.get(name, 0) - chance.get(f"not {name}", 0) for name in NAMES])


def overruled(chosen: Scores, passed_over: Sequence[Scores]) -> frozenset[str]:
    """Returns the signals that the chosen option goes against, whatever the rationale says.

    If no other options are known, they count as neutral.
    """
    best = np.max(passed_over, axis=0) if passed_over else 0
    against = (chosen <= -_LEAST_AGAINST) & (best - chosen >= _LEAST_GAP)
    return frozenset(NAMES[signal] for signal in np.flatnonzero(against))
