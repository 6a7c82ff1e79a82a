"""Reads a YAML or JSON file that a person wrote."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.files import read_text
from sync_hermes.core.text import shorten

MOST_VALUES = 500_000


def read_document(path: Path) -> object:
    """Parses the file. YAML scalars stay strings, so that `no` or 1.10 is kept as it was typed."""
    text = read_text(path, megabytes=1)
    try:
        with suppress(ValueError):  # JSON may be indented with tabs, which YAML may not.
            return json.loads(text, object_pairs_hook=_without_repeats)
        return within_limit(YAML(typ="base", pure=True).load(text), str(path))
    except (YAMLError, RecursionError) as error:
        raise Invalid(f"{path} is not valid YAML or JSON: {shorten(str(error), 300)}") from None


def within_limit(document: object, name: str) -> object:
    """Returns the document, or raises if it holds too many values.

    With aliases, a few lines of YAML can expand to any number of values, or contain themselves.
    """
    waiting, count = [document], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            count += len(value)
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
        if count > MOST_VALUES:
            raise TooLarge(
                f"{name} is past the limit of {MOST_VALUES:,} values, with its aliases written out."
            )
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise Invalid(f"The file gives `{shorten(name)}` twice in one place. Keep one.")
    return dict(pairs)
