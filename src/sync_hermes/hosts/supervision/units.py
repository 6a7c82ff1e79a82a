"""Writes the file with which systemd or launchd keeps a command running."""

import os
import plistlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sync_hermes.core.errors import Invalid

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
# An XML property list cannot hold these, and plistlib turns a carriage return into a line feed.
_NOT_IN_A_PLIST = re.compile(r"[\x00-\x08\x0b-\x1f]")
# systemd allows these in an argument, but not in the path of the program.
_NOT_IN_A_PROGRAM = re.compile(r"""['"\\$\x00-\x1f\x7f]""")


@dataclass(frozen=True, kw_only=True)
class Unit:
    """A command that starts at each login, and is started again if it fails."""

    name: str
    description: str
    comment: str  # The first line of a systemd unit.
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    launchd_log: Path  # systemd uses its journal.
    restart_seconds: int
    stop_seconds: int
    stops_its_children: bool = False  # If so, only the main process is asked to stop.

    def for_systemd(self) -> str:
        command = list(self.command)
        if _NOT_IN_A_PROGRAM.search(command[0]):
            command.insert(0, "/usr/bin/env")
        lines = [
            f"# {self.comment}",
            "[Unit]",
            f"Description={_description(self.description)}",
            "",
            "[Service]",
            *(environment_line(name, value) for name, value in self.environment.items()),
            "ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in command),
            "Restart=on-failure",
            f"RestartSec={self.restart_seconds}",
            *(["KillMode=mixed"] if self.stops_its_children else []),
            f"TimeoutStopSec={self.stop_seconds}",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "\n".join(lines) + "\n"

    def for_launchd(self) -> str:
        for text in (*self.command, *self.environment.values(), str(self.launchd_log)):
            if _NOT_IN_A_PLIST.search(text):
                raise Invalid(
                    f"launchd cannot take the control character in {text!r}. Use another folder."
                )
        job = {
            "Label": self.name,
            "ProgramArguments": list(self.command),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ExitTimeOut": self.stop_seconds,
            "StandardErrorPath": str(self.launchd_log),
        }
        if self.environment:
            job["EnvironmentVariables"] = dict(self.environment)
        return plistlib.dumps(job).decode()


def systemd_path(name: str) -> Path:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config.absolute() / "systemd" / "user" / f"{name}.service"


def launchd_path(name: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{name}.plist"


def environment_line(name: str, value: str) -> str:
    return f"Environment={_quoted(f'{name}={value}')}"


def _quoted(word: str) -> str:
    for mark, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(mark, escaped)
    word = _CONTROL_CHARACTER.sub(lambda found: f"\\x{ord(found[0]):02x}", word)
    return f'"{word}"'


def _description(text: str) -> str:
    """A description cannot be quoted, and a backslash at its end would join the next line to it."""
    line = _CONTROL_CHARACTER.sub(" ", text).replace("%", "%%").rstrip()
    return f"{line}." if line.endswith("\\") else line
