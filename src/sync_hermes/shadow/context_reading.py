"""What our own model can make of personal context. An LLM makes much more of it."""

import re
from collections.abc import Sequence

import numpy as np

from sync_hermes.choices.replies import Reply, reply_of
from sync_hermes.forecasts.model.ballots import Ballot, Floats, Option
from sync_hermes.forecasts.model.memory import meanings_of, stances_of
from sync_hermes.language.embedder import Embedder
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text import TextReader

# In the order of `ReadContext.clues`, each with its prior weight and the doubt about that.
CONTEXT_CLUES = {"option": (3.0, 2.0), "question": (2.0, 2.0), "signals": (1.5, 1.0)}

_SENTENCE_END = re.compile(r"(?<=[.!?;。])\s+|\n")
_AGAINST = re.compile(
    r"\b(not|no|never|against|avoids?|dislikes?|hates?|opposes?|distrusts?|wary)\b|n['’]t\b",
    re.IGNORECASE,
)
_SIGNS = {Reply.ASSENT: 1, Reply.DISSENT: -1, Reply.PASS: 0, None: 0}
_MOST_SENTENCES = 400
_UNRELATED = 0.25  # The cosine of two texts that have nothing to do with each other.


class ReadContext:
    def __init__(self, text: str, embedder: Embedder, reader: TextReader) -> None:
        parts = (part.strip(" -*#§\t\r") for part in _SENTENCE_END.split(text))
        sentences = [part for part in dict.fromkeys(parts) if part][:_MOST_SENTENCES]
        self._meanings = embedder.embed(sentences)
        self._signs = np.array([-1 if _AGAINST.search(one) else 1 for one in sentences])
        cited = [reason.signal for found in reader.reasons(sentences) for reason in found]
        self._lean = np.array([cited.count(name) for name in NAMES]) / (len(cited) + 2)

    def clues(self, ballot: Ballot, options: Sequence[Option]) -> Floats:
        """For each option: it is spoken of, its question is, or a signal that it stands for is."""
        assent = np.array([_SIGNS[reply_of(option.text)] for option in options])
        [of_question] = self._opinion(ballot.meaning[None])
        of_options = self._opinion(meanings_of(options)) * (assent == 0)
        return np.transpose([of_options, assent * of_question, stances_of(options) @ self._lean])

    def _opinion(self, meanings: np.ndarray) -> Floats:
        """From the sentences nearest to each text: above 0 in favour, below 0 against."""
        nearness = (meanings @ self._meanings.T - _UNRELATED).clip(0)
        opinion: Floats = nearness**2 @ self._signs / (nearness.sum(axis=1) + 0.05)
        return opinion
