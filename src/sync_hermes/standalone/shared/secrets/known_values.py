"""Finds the secrets from a home's own `.env` by their values, whatever their format."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..env_file import assignments_in, read_env_text, variables_in
from .finding import Finding
from .randomness import has_both_cases, looks_random

_SHORTEST = 6
_SAFE_INSIDE_WORDS = 12  # A shorter value counts only where it stands alone.

_SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE)S?(_|$)"
    r"|(^|_)(PASS|PWD|PW|PAT|PIN|AUTH|CREDS|DSN|MNEMONIC|WEBHOOK(_URL)?)(_\d+)?$"
)
_PLAIN_NAME = re.compile(
    r"(?<!WEBHOOK)_(URL|URI|PATH|FILE|DIR|IDS?|NAME|USER|HOST|MODEL?|TYPE|TTL|LIMIT|HEADER|ENV)$"
    r"|PUBLIC|PUBLISHABLE|(^|_)MAX_"
)
_PATH = re.compile(r"(~|\.\.?)/.*|/(etc|home|opt|root|run|Users|var)/.*")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
# Dummy values that local servers are given. Redacting these words would garble ordinary text.
_STOCK = re.compile(
    r"changeme|default|disabled|enabled|lm-studio|localhost|not-needed|ollama|password|postgres"
    r"|required|secret|unused|your[_-].*",
    re.IGNORECASE,
)


class EnvSecret(NamedTuple):
    name: str
    pattern: re.Pattern[str]

    def found_in(self, text: str) -> Iterator[Finding]:
        for match in self.pattern.finditer(text):
            yield Finding(*match.span(), f"the value of {self.name} in this home's .env")


def secrets_in(path: Path) -> tuple[EnvSecret, ...]:
    """Reads the file each time, so that a key added during a conversation counts."""
    return _secrets_of(read_env_text(path))


@lru_cache(maxsize=4)
def _secrets_of(text: str) -> tuple[EnvSecret, ...]:
    # Each line is also read alone, so that a quote left open hides nothing on the lines below.
    spellings = {
        (name, spelling): None
        for part in (text, *text.split("\n"))
        for name, written, value, _ in assignments_in(part)
        for spelling in (written, value or "")
    }
    found = []
    for name, value in spellings | dict.fromkeys(variables_in(text).items()):
        values = {value} if _is_secret(name.upper(), value) else set()
        if login := _URL_PASSWORD.search(value):
            values |= {login[1], unquote(login[1])}
        if values := {one for one in values if len(one) >= _SHORTEST and not _STOCK.fullmatch(one)}:
            found.append(EnvSecret(name, _pattern_for(values)))
    return tuple(found)


def _is_secret(name: str, value: str) -> bool:
    if _PLAIN_NAME.search(name) or _PATH.fullmatch(value):
        return False
    is_drawn = re.fullmatch(r"[\w+=-]{20,}", value) and has_both_cases(value)
    return bool(_SECRET_NAME.search(name) or (is_drawn and looks_random(value)))


def _pattern_for(values: set[str]) -> re.Pattern[str]:
    """Matches each value as it is, escaped in a string, or encoded in a URL."""
    forms = {
        form
        for value in values
        for form in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, safe=""))
    }
    return re.compile("|".join(map(_literal, sorted(forms, key=len, reverse=True))))


def _literal(form: str) -> str:
    if len(form) >= _SAFE_INSIDE_WORDS:
        return re.escape(form)
    return rf"(?:(?<![^\W_])|(?<=\\[nrt])){re.escape(form)}(?![^\W_])"
