"""The interface to a user's service manager, and helpers that run its commands."""

import subprocess
from pathlib import Path
from typing import Protocol

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.hosts.supervision.plan import Supervisor


class Manager(Protocol):
    name: Supervisor
    promise: str  # Tells the user when the service will run.

    @property
    def unit(self) -> Path: ...

    def is_available(self) -> bool: ...

    def text_for(self, home: Path) -> str: ...

    def serves(self, home: Path) -> bool:
        """Whether the unit exists, and is the one that we wrote for this store."""

    def start(self) -> None:
        """Starts the service now, and at each login."""

    def remove(self) -> None:
        """Stops the service and deletes the unit, even if the manager is out of reach."""


def run_checked(*words: str | Path) -> None:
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
        run_checked(*words)
    except Unavailable:
        return False
    return True
