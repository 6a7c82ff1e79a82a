"""Corrects typos in the words that are frequent in a given set of texts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_WORD = re.compile(r"\b[a-z]{3,20}\b", re.IGNORECASE)
_OFTEN = 3


class Spelling:
    def __init__(self, texts: Iterable[str], often: int = _OFTEN) -> None:
        counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        frequent = [word for word, count in reversed(counts.most_common()) if count >= often]
        meant = {typo: word for word in frequent for typo in _typos(word)}
        self._meant = {typo: word for typo, word in meant.items() if typo not in counts}

    def corrected(self, text: str) -> str:
        return _WORD.sub(lambda word: self._meant.get(word[0].lower(), word[0]), text)


def _typos(word: str) -> Iterator[str]:
    """Yields typos: two letters swapped, or one dropped.

    Short words drop none, as that often makes another word.
    """
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) > 5:
            yield word[:at] + word[at + 1 :]
