"""Pieces of the views' sentences, which agents repeat."""

import re

from sync_hermes.core.quoting import quoted

_PLAIN = re.compile(r"[\w.@+-]{1,40}")


def named(handle: str) -> str:
    """A handle is text from outside. All but a plain word stands in quotes."""
    return handle if _PLAIN.fullmatch(handle) else quoted(handle, 6)
