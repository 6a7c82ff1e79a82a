"""The words of a text, and whether they are English."""

import re
from collections.abc import Set

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_APOSTROPHES = str.maketrans("’‘´`", "''''")
_ENDING = re.compile(r"(?<=\w{3})(?:'s|ies|ied|ing|ed|es|ly|[sey])$")

# Frequent in Portuguese, Spanish, French, Italian, German or Dutch, which share much of their
# longer vocabulary with English.
_FOREIGN = re.compile(
    "de|que|e|o|é|y|el|la|le|les|los|las|un|una|um|uma|une|para|por|com|muito|muy|mais|não|nao"
    "|es|est|et|en|em|da|del|du|des|pas|trop|très|il|di|che|und|der|das|ist|nicht|zu|het|een|niet"
)


def plain(text: str) -> str:
    """Normalises apostrophes, without moving any character."""
    return text.translate(_APOSTROPHES)


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def stem(word: str) -> str:
    """Returns a crude stem, enough to match "promise", "promises" and "promised"."""
    return _ENDING.sub("", word.lower())


def is_english(text: str, known: Set[str]) -> bool:
    """Whether most of the words have a `known` stem. The model reads no other language."""
    english = other = 0.0
    for place, word in enumerate(words(text)):
        if _FOREIGN.fullmatch(word.lower()):
            other += 1
        elif stem(word) in known:
            english += 1 if len(word) > 2 else 0.5  # Many languages have an "a", "no" or "do".
        elif not word.isascii():
            other += max(1, len(word) / 8)  # Some scripts put no space between words.
        else:
            other += 0.25 if place and word[0].isupper() else 0.75  # A name, jargon or a typo.
    return english > other
