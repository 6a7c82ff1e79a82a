"""Turns personal context into features for the built-in model. An LLM uses it far better."""

import re
from collections.abc import Sequence

import numpy as np

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.choices.sides import Reply, reply_of
from sync_hermes.people.forecasts.model.ballots import Ballot, Floats, Option
from sync_hermes.people.forecasts.model.vote_index import meanings_of, stances_of
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader

# Each feature's prior weight and standard deviation, in the order of `ContextFeatures.for_options`.
CONTEXT_FEATURES = {"option": (3.0, 2.0), "question": (2.0, 2.0), "signals": (1.5, 1.0)}

_SENTENCE_END = re.compile(r"(?<=[.!?;。])\s+|\n")
_AGAINST = re.compile(
    r"\b(not|no|never|against|avoids?|dislikes?|hates?|opposes?|distrusts?|wary)\b|n['’]t\b",
    re.IGNORECASE,
)
_SIGNS = {Reply.ASSENT: 1, Reply.DISSENT: -1, Reply.PASS: 0, None: 0}
_MOST_SENTENCES = 400
_UNRELATED = 0.25  # The typical cosine of two unrelated texts.


class ContextFeatures:
    def __init__(self, text: str, embedder: Embedder, reader: TextReader) -> None:
        parts = (part.strip(" -*#§\t\r") for part in _SENTENCE_END.split(text))
        sentences = [part for part in dict.fromkeys(parts) if part][:_MOST_SENTENCES]
        self._meanings = embedder.embed(sentences)
        self._signs = np.array([-1 if _AGAINST.search(one) else 1 for one in sentences])
        cited = [reason.signal for found in reader.reasons(sentences) for reason in found]
        self._lean = np.array([cited.count(name) for name in NAMES]) / (len(cited) + 2)

    def for_options(self, ballot: Ballot, options: Sequence[Option]) -> Floats:
        """For each option, the context's opinion of it, of the question and of its signals."""
        assent = np.array([_SIGNS[reply_of(option.text)] for option in options])
        [of_question] = self._opinion(ballot.meaning[None])
        of_options = self._opinion(meanings_of(options)) * (assent == 0)
        return np.transpose([of_options, assent * of_question, stances_of(options) @ self._lean])

    def _opinion(self, meanings: np.ndarray) -> Floats:
        """Scores each text by the context's nearest sentences: above 0 for, below 0 against."""
        nearness = (meanings @ self._meanings.T - _UNRELATED).clip(0)
        opinion: Floats = nearness**2 @ self._signs / (nearness.sum(axis=1) + 0.05)
        return opinion
