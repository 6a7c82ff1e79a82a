"""Takes what looks like a credential or an address out of a text. A net, not a proof."""

import re
from typing import Any

_KEYS = r"""
      (?<=://) [^\s/:@"]+ : [^\s/@"]+ (?=@)                              # A login in a URL.
    | \b (?:
        bearer \s+ [^\s"&]{{16,}}
      | (?: password | passwd | secret | token | api[_-]?key ) \s*[=:]\s* {value} [^\s"&]+
      | (?: sync_(?:agent|human|service|link|session|invite|handle)_
          | sk- | gh[pousr]_ | github_pat_ | xox[a-z]- | whsec_ )
        [\w.-]{{12,}}
      | (?-i: AKIA | AIza | eyJ ) [\w.-]{{12,}}
    )
"""
_ADDRESS = r"(?<![\w.+-]) [\w.+-]{1,64} @ [\w-]{1,63} (?: \.[\w-]{1,63} )+"
# In prose, "the secret: we ship in May" is no key. One has a digit, or is longer than a word.
_KEY_SHAPED = r"(?= (?=\S{0,64}\d) \S{6} | \S{20} )"
_KEY_LIKE = re.compile(_KEYS.format(value=_KEY_SHAPED), re.VERBOSE | re.IGNORECASE)
_SENSITIVE = re.compile(f"{_ADDRESS} | {_KEYS.format(value='')}", re.VERBOSE | re.IGNORECASE)
_MARK = "(redacted)"


def redact(text: str) -> str:
    return _SENSITIVE.sub(_MARK, text)


def without_keys(value: Any) -> Any:
    """Of a text, or of every text in a JSON value. Addresses stay, since a handle may be one."""
    if isinstance(value, str):
        return _KEY_LIKE.sub(_MARK, value)
    if isinstance(value, dict):
        return {without_keys(name): without_keys(item) for name, item in value.items()}
    if isinstance(value, list):
        return [without_keys(item) for item in value]
    return value
