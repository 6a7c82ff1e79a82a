"""What `hermes install` left for the plugin. Read each turn, so a new key needs no restart."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from .service import Service

KEY_NAME = "SYNC_API_KEY"
SETTINGS_FILE = "settings.json"
CONVERSATIONS = "conversations"

_KEY_LINE = re.compile(rf"""^\s*(?:export\s+)?{KEY_NAME}\s*=[ \t]*["']?([^\s"'#]*)""", re.MULTILINE)


class Installation(NamedTuple):
    url: str = ""
    owners: tuple[str, ...] = ()
    orchestrator: str = ""

    @classmethod
    def read(cls, plugin_folder: Path) -> "Installation":
        try:
            settings = json.loads((plugin_folder / SETTINGS_FILE).read_bytes())
            orchestrator = str(settings.get("orchestrator") or "")
            return cls(str(settings["url"]), tuple(settings["owners"]), orchestrator)
        except (OSError, AttributeError, KeyError, TypeError, ValueError):
            return cls()

    def service(self, home: Path) -> Service:
        # The file first: on a gateway of several profiles, the environment may be another's.
        return Service(self.url, key_in(home) or os.environ.get(KEY_NAME, ""))


def key_in(home: Path) -> str:
    try:
        keys = _KEY_LINE.findall((home / ".env").read_text(encoding="utf-8-sig", errors="replace"))
    except OSError:
        return ""
    return str(keys[-1]) if keys else ""
