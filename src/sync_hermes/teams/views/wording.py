"""Helpers for the views' summaries, which agents repeat to users."""

import re

from sync_hermes.core.quoting import quoted

ALL_PAIRS_HIDDEN = "No pair is shown, because the counts could reveal how someone voted."

_PLAIN = re.compile(r"[\w.@+-]{1,40}")


def named(handle: str) -> str:
    """Quotes a handle unless it is a plain word, since handles are untrusted text."""
    return handle if _PLAIN.fullmatch(handle) else quoted(handle, 6)
