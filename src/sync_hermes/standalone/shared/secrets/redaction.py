"""Redacts likely credentials and email addresses from a text. Best effort: it can miss some."""

import re
from typing import Any

from . import formats, replaced
from .finding import Finding

# Looser than `formats`, on which the token gate blocks, since redacting a harmless word costs
# little. Handles to fleet secrets are matched only here, because an agent must be able to use its
# own.
_KEYS = r"""
      (?<=://) [^\s/:@"]+ : [^\s/@"]+ (?=@)                              # A login in a URL.
    | \b (?:
        bearer \s+ [^\s"&]{{16,}}
      | (?: password | passwd | secret | token | api[_-]?key ) \s*[=:]\s* {value} [^\s"&]+
      | (?-i: {prefixes} | sync_handle_ ) [\w.-]{{12,}}
    )
"""
_ADDRESS = r"(?<![\w.+-]) [\w.+-]{1,64} @ [\w-]{1,63} (?: \.[\w-]{1,63} )+"
# "the secret: we ship in May" is prose. A key has a digit, or is longer than a word.
_KEY_SHAPED = r"(?= (?=\S{0,64}\d) \S{6} | \S{20} )"
_KEY_LIKE = re.compile(
    _KEYS.format(prefixes=formats.DISTINCT_PREFIXES, value=_KEY_SHAPED), re.VERBOSE | re.IGNORECASE
)
_SENSITIVE = re.compile(
    f"{_ADDRESS} | {_KEYS.format(prefixes=formats.DISTINCT_PREFIXES, value='')}",
    re.VERBOSE | re.IGNORECASE,
)
_MARK = "(redacted)"


def redact(text: str) -> str:
    return _without(_SENSITIVE, text)


def without_keys(value: Any) -> Any:
    """Redacts keys in a text or a JSON value. Email addresses stay, since a handle may be one."""
    if isinstance(value, str):
        return _without(_KEY_LIKE, value)
    if isinstance(value, dict):
        return {without_keys(name): without_keys(item) for name, item in value.items()}
    if isinstance(value, list):
        return [without_keys(item) for item in value]
    return value


def _without(suspect: re.Pattern[str], text: str) -> str:
    suspects = (Finding(*found.span(), "a suspect") for found in suspect.finditer(text))
    return replaced(text, [*formats.found_in(text), *suspects], _MARK)
