"""The settings that `hermes install` writes. Read each turn, so a new key needs no restart."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from .env_file import read_env_text, variables_in
from .service import Service, is_local

KEY_NAME = "SYNC_API_KEY"
SETTINGS_FILE = "settings.json"
CONVERSATIONS = "conversations"


class Installation(NamedTuple):
    url: str = ""
    owners: tuple[str, ...] = ()
    orchestrator: str = ""
    send_messages: bool = False
    reflect: bool = False
    evaluate: bool = False

    @classmethod
    def read(cls, plugin_folder: Path) -> "Installation":
        try:
            settings = json.loads((plugin_folder / SETTINGS_FILE).read_bytes())
            url = str(settings["url"])
            return cls(
                url,
                tuple(settings["owners"]),
                str(settings.get("orchestrator") or ""),
                may_send_messages(url, settings.get("send_messages")),
                settings.get("reflect") is True,
                settings.get("evaluate") is True,
            )
        except (OSError, AttributeError, KeyError, TypeError, ValueError):
            return cls()

    def service(self, home: Path) -> Service:
        # Prefer the file: on a gateway of several profiles, the environment may be another's.
        return Service(self.url, key_in(home) or os.environ.get(KEY_NAME, ""))


def may_send_messages(url: str, said: object) -> bool:
    """Follows the user's answer. Without one, allows only a service on this machine."""
    return is_local(url) if said is None else said is True


def key_in(home: Path) -> str:
    return variables_in(read_env_text(home / ".env")).get(KEY_NAME, "")
