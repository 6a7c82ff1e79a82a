"""A systemd user unit."""

import os
from pathlib import Path

from sync_hermes.core.files import read_text
from sync_hermes.hosts.supervision.manager import succeeds, tell
from sync_hermes.hosts.supervision.plan import Supervisor, command, whereabouts
from sync_hermes.hosts.supervision.process import STOP_SECONDS

_SYSTEMCTL = ("systemctl", "--user")
_NAME = "sync-hermes.service"
_UNIT = """\
# Written by `sync-hermes service install`. Its settings are in SYNC_HOME/service.json.
[Unit]
Description=Sync Hermes

[Service]
{environment}
ExecStart={command}
Restart=on-failure
RestartSec=5
TimeoutStopSec={stop_seconds}

[Install]
WantedBy=default.target
"""


class Systemd:
    name: Supervisor = "systemd"
    promise = (
        "systemd starts it at each login. For it to run while you are logged out too: "
        "loginctl enable-linger"
    )

    @property
    def unit(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config.absolute() / "systemd" / "user" / _NAME

    def is_available(self) -> bool:
        return succeeds(*_SYSTEMCTL, "show-environment")

    def text_for(self, home: Path) -> str:
        return _UNIT.format(
            environment="\n".join(setting(*one) for one in whereabouts(home).items()),
            command=command_line(command()),
            stop_seconds=STOP_SECONDS,
        )

    def serves(self, home: Path) -> bool:
        lines = read_text(self.unit).splitlines()
        return _UNIT.splitlines()[0] in lines and setting("SYNC_HOME", str(home)) in lines

    def start(self) -> None:
        tell(*_SYSTEMCTL, "daemon-reload")
        # By its path, in case the manager has another XDG_CONFIG_HOME than this shell.
        tell(*_SYSTEMCTL, "enable", self.unit)
        tell(*_SYSTEMCTL, "restart", _NAME)

    def remove(self) -> None:
        succeeds(*_SYSTEMCTL, "disable", "--now", _NAME)
        self.unit.unlink()
        succeeds(*_SYSTEMCTL, "daemon-reload")


def command_line(words: list[str]) -> str:
    if set(words[0]) & set("'\"\\$"):  # systemd takes these in an argument, not in a program.
        words = ["/usr/bin/env", *words]
    return " ".join(_quoted(word).replace("$", "$$") for word in words)


def setting(name: str, value: str) -> str:
    return f"Environment={_quoted(f'{name}={value}')}"


def _quoted(word: str) -> str:
    for mark, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(mark, escaped)
    return f'"{word}"'
