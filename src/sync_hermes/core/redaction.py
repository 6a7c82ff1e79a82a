"""Takes what looks like a credential or an address out of a short text. A net, not a proof."""

import re

_SENSITIVE = re.compile(
    r"""
      (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]{1,63} (?: \.[\w-]{1,63} )+      # An e-mail address.
    | (?<=://) [^\s/:@"]+ : [^\s/@"]+ (?=@)                              # A login in a URL.
    | \b bearer \s+ [^\s"&]{16,}
    | \b (?: password | passwd | secret | token | api[_-]?key ) \s*[=:]\s* [^\s"&]+
    | \b (?: sync_(?:agent|human)_ | sk- | gh[pousr]_ | github_pat_ | xox[a-z]- ) [\w.-]{12,}
    | \b (?-i: AKIA | AIza | eyJ ) [\w.-]{12,}
    """,
    re.VERBOSE | re.IGNORECASE,
)


def redact(text: str) -> str:
    return _SENSITIVE.sub("(redacted)", text)
