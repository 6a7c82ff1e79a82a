"""Splits a text into search terms, in any language."""

import math
import re

from sync_hermes.core.text import fold, without_accents

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Python's `\w` leaves out the vowel signs of India's scripts, which would split their words.
_RUN = re.compile(f"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}_])[\\w\u0900-\u0963\u0966-\u0dff])+)")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_STEM_LETTERS = 5


def terms_of(text: str) -> list[str]:
    """Returns the first letters of each word, without accents, as a stem that suits most languages.

    Where a script has no spaces, each pair of characters is a term.
    """
    if text.isascii():
        return [word[:_STEM_LETTERS] for word in re.findall("[a-z0-9]+", text.lower())]
    terms = []
    for unspaced, word in _RUN.findall(without_accents(fold(text))):
        if word:
            terms.append(word[:_STEM_LETTERS])
        else:
            terms += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
    return terms


def overlap(one: str, other: str) -> float:
    """The cosine of two texts' sets of terms, from 0 to 1."""
    first, second = set(terms_of(one)), set(terms_of(other))
    return len(first & second) / math.sqrt(len(first) * len(second) or 1)


def is_unspaced(character: str) -> bool:
    return bool(_IS_UNSPACED.match(character))
