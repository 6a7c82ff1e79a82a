"""Spoken words, trimmed to read as a statement."""

import re

_HESITATION = re.compile(
    r",?\s*(?<![\w-])(?:[Uu]+[hm]+|[Ee]rm?|[Mm]m+(?:-hmm)?|[Hh]mm+)(?![\w-])[,.]?"
    r"|(?:^|,)\s*(?:[Yy]ou know|I mean|like),"
)
_STUTTER = re.compile(r"(?<![\w'’])([^\W\d][\w'’]*(?: [\w'’]+){0,2})(?:,? \1(?![\w'’-]))+", re.I)
_OPENING = re.compile(
    r"^(?:(?:ok(?:ay)?|'kay|all ?right|so|and|but|yeah|yes|yep|oh|then|anyway|i mean)[,.:…]*\s+"
    r"|(?:well|right|good|great|fine|cool|now)[,.:]\s+)+",
    re.IGNORECASE,
)
_TRAILING = re.compile(r"(?:[\s,]+(?:and|but|so)\.?|[\s,;:…-])+$")


def tidy(text: str) -> str:
    words = _STUTTER.sub(r"\1", " ".join(_HESITATION.sub(" ", text).split()))
    words = _TRAILING.sub("", _OPENING.sub("", words)) or text
    ending = "" if words.rstrip("\"'”’)").endswith((".", "!", "?")) else "."
    return words[:1].upper() + words[1:] + ending
