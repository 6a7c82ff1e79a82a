"""Masks known secret values in a text. The shim loads this file by its path."""

import base64
import json
from collections.abc import Iterable
from urllib.parse import quote

MARK = "[secret]"

_SHORTEST_LINE = 16


def hidden(text: str, values: Iterable[str]) -> str:
    """Masks each value, and each long line of it, as plain text, JSON, URL encoding and Base64."""
    whole = {form for value in values if value.strip() for form in (value, value.strip())}
    lines = {line for it in whole for line in it.splitlines() if len(line) >= _SHORTEST_LINE}
    forms = {
        form
        for value in whole | lines
        for form in (
            value,
            json.dumps(value)[1:-1],
            json.dumps(value, ensure_ascii=False)[1:-1],
            quote(value, safe=""),
            base64.b64encode(value.encode()).decode(),
        )
    }
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, MARK)
    return text
