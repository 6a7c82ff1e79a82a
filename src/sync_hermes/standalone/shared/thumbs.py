"""Recognizes a thumb that answers the feedback line."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .briefing import FEEDBACK_LINE

_ASKED = FEEDBACK_LINE.partition("?")[0].lower()
_BARE_THUMB = re.compile("(?:(👍|👎)[\U0001f3fb-\U0001f3ff\ufe0f]*)(?:\\s*\\1\\S?)*[\\s.!]*")


def thumb_in(message: object, history: Sequence[Mapping[str, Any]]) -> bool | None:
    """Returns True for 👍 or False for 👎, if that is the whole reply to the feedback line."""
    thumb = _BARE_THUMB.fullmatch(message.strip()[:40]) if isinstance(message, str) else None
    answers = (turn.get("content") for turn in reversed(history) if turn.get("role") == "assistant")
    if thumb and _ASKED in str(next(answers, ""))[-200:].lower():
        return thumb[1] == "👍"
    return None
