"""Takes out of a result what must stay on the server: credentials, cookies, `.env` values, mail."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.text import printable
from sync_hermes.delegation.worker.mail_bodies import MailBodies
from sync_hermes.hosts.plugin.rules.secrets import redacted
from sync_hermes.hosts.plugin.rules.secrets.env_file import secrets_in

_MARK = "[redacted]"
_TELLING = 8  # Characters. To hide a shorter value, such as `true`, would garble the rest.
_COOKIE = re.compile(r"""cookies?["']?[ \t]*:[ \t]*["']?([^\s=;:"']+=[^\n"']*)""", re.IGNORECASE)
_COOKIE_VALUE = re.compile(r"""(?<![^\s;])(?!(?i:path|domain|expires)=)[^\s=;]+=([^\s;]+)""")
_SETTING = re.compile(r"^[ \t]*(?:\d+\|)?(?:export[ \t]+)?[A-Za-z_]\w*[ \t]*=(.*)", re.MULTILINE)
_SHOWS_SETTINGS = re.compile(r"\.env\b|environ\b|\b(?:print)?env\b")
_STORED_KEY = re.compile(r"""(?:key|token|secret|password)["']?\s*:\s*["']?([^\s"',}]+)""", re.I)
_STORES = ("auth.json", "config.yaml", "google_token.json")


class Cleaner:
    """Knows secrets by their shape, and by having seen them: in the home, or in a tool's output."""

    def __init__(self, hermes_home: Path, results: Iterable[dict[str, Any]] = ()) -> None:
        self._known = secrets_in(hermes_home / ".env")
        self._mail = MailBodies()
        values = set(_settings_in(_text_of(hermes_home / ".env")))
        for name in _STORES:
            values.update(_STORED_KEY.findall(_text_of(hermes_home / name)))
        for result in results:
            output = output_of(result["result"])
            self._mail.learn(output, result["shows_mail"])
            values.update(_COOKIE_VALUE.findall(";".join(_COOKIE.findall(output))))
            if _SHOWS_SETTINGS.search(result["what"]):
                values.update(_settings_in(output))
        self._values = sorted((v for v in values if len(v) >= _TELLING), key=len, reverse=True)

    def clean(self, value: Any) -> Any:
        """Of a text, or of every text in a JSON value."""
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
    """What a command printed, or a file held, without Hermes's wrapping."""
    with suppress(AttributeError, RecursionError, ValueError):
        wrapped = json.JSONDecoder().raw_decode(result)[0]
        return str(wrapped.get("output") or wrapped.get("content") or "")
    return result


def _settings_in(text: str) -> Iterator[str]:
    for value in _SETTING.findall(text):
        yield re.split(r"\s#", value)[0].strip().strip("\"'")


def _text_of(path: Path) -> str:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 20)
    return ""
