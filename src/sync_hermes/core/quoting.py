"""Quotes people's words safely for use inside a prompt."""

import re

from sync_hermes.core.text import one_line, shorten

# Whatever could close the quotation, or open a tag or a code fence inside it.
_DOUBLE_QUOTES = re.compile('["“”„‟«»″＂〝〞`]')
_BRACKETS = str.maketrans("<>[]", "‹›()")


def quoted(text: str, most_words: int) -> str:
    """Returns the text as one shortened line in double quotes, which it cannot break out of."""
    words = _DOUBLE_QUOTES.sub("'", one_line(text)).translate(_BRACKETS).split()
    kept = " ".join(words[:most_words]) + ("…" if len(words) > most_words else "")
    return f'"{shorten(kept, most_words * 10)}"'
