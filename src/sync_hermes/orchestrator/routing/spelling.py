"""Typing slips in the words that some texts use most."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_WORD = re.compile(r"\b[a-z]{3,20}\b", re.IGNORECASE)
_OFTEN = 3


class Spelling:
    def __init__(self, texts: Iterable[str], often: int = _OFTEN) -> None:
        counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        frequent = [word for word, count in reversed(counts.most_common()) if count >= often]
        meant = {slip: word for word in frequent for slip in _slips(word)}
        self._meant = {slip: word for slip, word in meant.items() if slip not in counts}

    def mended(self, text: str) -> str:
        return _WORD.sub(lambda word: self._meant.get(word[0].lower(), word[0]), text)


def _slips(word: str) -> Iterator[str]:
    """Two letters swapped, or one left out. In a short word that is too often another word."""
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) > 5:
            yield word[:at] + word[at + 1 :]
