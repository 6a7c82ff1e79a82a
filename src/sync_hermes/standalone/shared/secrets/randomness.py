"""Tells a randomly generated value from one that a person wrote.

Entropy cannot: at twenty characters, a camel-case name has as much as a key.
"""

import re

_STAND_INS = (
    "example|placeholder|your|changeme|change.me|replace|dummy|sample|redacted|xxxxx|abcdefg"
)
_PLACEHOLDER = re.compile(rf"{_STAND_INS}|{_STAND_INS.upper()}|1234567|0{{10}}|\.\.\.|\*\*\*")
_WORD = re.compile(
    r"[A-Z]?[a-z]{3,} | (?<![^\W_]) (?: [A-Z]{2,14} | [a-z]{1,2} | \d{1,8} ) (?![^\W_])", re.VERBOSE
)
_UNSPEAKABLE = re.compile(r"[^aeiouy\d]{5}|^[^aeiouy\d]{4}$|q[^ul]", re.IGNORECASE)
_MOST_IN_WORDS = 0.7
_FEWEST_DISTINCT = 7
_JUDGED = 200  # Only this many leading characters are examined.


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value[:_JUDGED]))


def looks_random(value: str) -> bool:
    value = value[:_JUDGED]
    if len(set(value)) < _FEWEST_DISTINCT or is_placeholder(value) or value.isdigit():
        return False
    in_words = sum(len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word))
    return in_words < _MOST_IN_WORDS * sum(map(str.isalnum, value))


def has_both_cases(value: str) -> bool:
    """False for hashes, UUIDs and most ids."""
    return value not in (value.lower(), value.upper())
