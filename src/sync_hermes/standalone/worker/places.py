"""The worker's folders and file locks. All are private to its user."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sync_hermes.standalone.contracts.policy import Policy


@dataclass(frozen=True)
class Places:
    release: Path  # ROOT/releases/ID, so that a run keeps its code when `current` is switched.

    @property
    def root(self) -> Path:
        return self.release.parent.parent

    @cached_property
    def policy(self) -> Policy:
        return Policy.read((self.release / "policy.json").read_text("utf-8"))

    def folder(self, name: str) -> Path:
        state = self.root / "state"
        for path in (state, state / name):
            path.mkdir(0o700, exist_ok=True)
        return state / name


def try_lock(path: Path, *, shared: bool = False) -> int | None:
    """Returns a descriptor that holds the lock until it is closed, or None if the lock is taken."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
