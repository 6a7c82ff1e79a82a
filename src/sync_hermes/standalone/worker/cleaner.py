"""Redacts what must not leave the remote machine: credentials, cookies, `.env` values and mail."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.text import printable
from sync_hermes.standalone.shared.env_file import assignments_in, read_env_text
from sync_hermes.standalone.shared.secrets import redacted
from sync_hermes.standalone.shared.secrets.known_values import secrets_in
from sync_hermes.standalone.worker.mail_bodies import MailBodies

_MARK = "[redacted]"
# In characters. Redacting a shorter value, such as `true`, would garble the text.
_SHORTEST_REDACTED = 8
_COOKIE = re.compile(r"""cookies?["']?[ \t]*:[ \t]*["']?([^\s=;:"']+=[^\n"']*)""", re.IGNORECASE)
_COOKIE_VALUE = re.compile(r"""(?<![^\s;])(?!(?i:path|domain|expires)=)[^\s=;]+=([^\s;]+)""")
_LINE_NUMBER = re.compile(r"^[ \t]*\d+\|")  # Hermes numbers the lines of a file that it shows.
_SHOWS_SETTINGS = re.compile(r"\.env\b|environ\b|\b(?:print)?env\b")
_STORED_KEY = re.compile(r"""(?:key|token|secret|password)["']?\s*:\s*["']?([^\s"',}]+)""", re.I)
_STORES = ("auth.json", "config.yaml", "google_token.json")


class Cleaner:
    """Finds secrets by their format, and by values seen in the home or in a tool's output."""

    def __init__(self, hermes_home: Path, results: Iterable[dict[str, Any]] = ()) -> None:
        self._known = secrets_in(hermes_home / ".env")
        self._mail = MailBodies()
        values = set(_settings_in(read_env_text(hermes_home / ".env")))
        for name in _STORES:
            values.update(_STORED_KEY.findall(_text_of(hermes_home / name)))
        for result in results:
            output = output_of(result["result"])
            self._mail.learn(output, result["shows_mail"])
            values.update(_COOKIE_VALUE.findall(";".join(_COOKIE.findall(output))))
            if _SHOWS_SETTINGS.search(result["what"]):
                values.update(_settings_in(output))
        self._values = sorted(
            (v for v in values if len(v) >= _SHORTEST_REDACTED), key=len, reverse=True
        )

    def clean(self, value: Any) -> Any:
        """Redacts a text, or every text in a JSON value."""
        if isinstance(value, dict):
            return {name: self.clean(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.clean(item) for item in value]
        if not isinstance(value, str):
            return value
        text = redacted(self._mail.withheld(printable(value)), self._known)
        for secret in self._values:
            text = text.replace(secret, _MARK)
        return _COOKIE.sub(lambda found: found[0].removesuffix(found[1]) + _MARK, text)


def output_of(result: str) -> str:
    """Extracts a command's output or a file's content from Hermes's JSON result."""
    with suppress(AttributeError, RecursionError, ValueError):
        wrapped = json.JSONDecoder().raw_decode(result)[0]
        return str(wrapped.get("output") or wrapped.get("content") or "")
    return result


def _settings_in(text: str) -> Iterator[str]:
    """Yields the values of variables, line by line, since output may have unclosed quotes."""
    for line in text.split("\n"):
        for name, written, value, _ in assignments_in(_LINE_NUMBER.sub("", line)):
            if name.isidentifier():
                yield from (written, value or "")


def _text_of(path: Path) -> str:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 20)
    return ""
