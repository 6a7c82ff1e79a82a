"""When two quotes are one sentence, said twice."""

import re
from collections import defaultdict

from sync_hermes.core.text import fold

_WORD = re.compile(r"[^\W\d_]+")
_WORDS_TO_A_CHANGE = 4
_LEAST_SHARED = 2
_WORDS_OF_A_CLAUSE = 5


class Sentences:
    """Finds a sentence again with other figures or punctuation, or one word in four changed."""

    def __init__(self) -> None:
        self._holding: dict[str, list[frozenset[str]]] = defaultdict(list)

    def add(self, text: str) -> bool:
        """Says whether the sentence is new. A repeat is kept too, so that drift is followed."""
        words = frozenset(_words(text))
        # A sentence that lacks only so many of these words holds one of any so many and one more.
        # The longest are the rarest, and so lead to the fewest comparisons.
        probes = sorted(words, key=len, reverse=True)[: _may_differ(len(words)) + 1]
        is_new = not any(_alike(words, known) for word in probes for known in self._holding[word])
        for word in words:
            self._holding[word].append(words)
        return is_new


def same_sentence(one: str, other: str) -> bool:
    return _alike(frozenset(_words(one)), frozenset(_words(other)))


def same_passage(one: str, other: str, *, in_one_text: bool) -> bool:
    """Also where one is cut from the other. In two texts, a few shared words are only a phrase."""
    shorter, longer = sorted((_words(one), _words(other)), key=len)
    is_cut = f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    is_telling = in_one_text or len(shorter) >= _WORDS_OF_A_CLAUSE
    return (is_cut and is_telling) or _alike(frozenset(shorter), frozenset(longer))


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text)) or [text]


def _may_differ(words: int) -> int:
    return max(1, words // _WORDS_TO_A_CHANGE)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    fewer, more = sorted((len(one), len(other)))
    return shared == more or (shared >= _LEAST_SHARED and more - shared <= _may_differ(fewer))
