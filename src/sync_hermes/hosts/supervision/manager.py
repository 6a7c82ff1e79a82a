"""What is needed of a user's service manager."""

import subprocess
from pathlib import Path
from typing import Protocol

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.hosts.supervision.plan import Supervisor


class Manager(Protocol):
    name: Supervisor
    promise: str  # For the user: when it runs the service.

    @property
    def unit(self) -> Path: ...

    def is_available(self) -> bool: ...

    def text_for(self, home: Path) -> str: ...

    def serves(self, home: Path) -> bool:
        """Whether the unit is there, and is ours for that store."""

    def start(self) -> None:
        """Now, and at each login."""

    def remove(self) -> None:
        """Stops the service and deletes the unit, even if the manager is out of reach."""


def tell(*words: str | Path) -> None:
    try:
        done = subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=90,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"`{words[0]}` could not be run ({error}).") from None
    if done.returncode:
        raise Unavailable(
            f"`{' '.join(map(str, words))}` failed ({shorten(done.stderr or done.stdout, 300)}). "
            "`sync-hermes service install --background` does without it."
        )


def succeeds(*words: str | Path) -> bool:
    try:
        tell(*words)
    except Unavailable:
        return False
    return True
