"""What was last known of each skill, and what is yet to be sent. It holds with the service down."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from .files import File, Files, Manifest, manifest_of
from .writing import write_file

_FORMAT = 1


class DamagedError(Exception):
    """The local copy cannot be read. The next exchange with the service mends it."""


@dataclass
class Entry:
    name: str
    place: str
    manifest: Manifest = field(default_factory=dict)  # What its folder should hold.
    link: str | None = None
    locked: bool = False
    version: int | None = None  # The service's, that this builds on. None before they have met.
    digest: str | None = None  # The service's, of that version.
    behind: bool = False  # The service did not take a change, so its files are to be fetched.
    private: dict[str, int] = field(default_factory=dict)  # No version holds who may read a file.

    @property
    def has_place(self) -> bool:
        """A deleted skill gives up its place, unless it is locked."""
        return bool(self.manifest or self.locked)


@dataclass
class Change:
    skill: str  # Its entry's key.
    manifest: Manifest
    reason: str
    held: bool = False  # By a lock: it is not on the disk, and can only be proposed.
    base: int | None = None  # Of one that is held.


class LocalCopy:
    def __init__(self, skills: Path) -> None:
        # Beside the skills, so that it outlives their deletion.
        self.folder = skills.with_name(f".{skills.name}.sync")
        self.shelf = self.folder / "set-aside"
        self.owner = ""
        self.entries: dict[str, Entry] = {}  # By folded name.
        self.outbox: list[Change] = []
        self.is_damaged = False
        self._state, self._contents = self.folder / "state.json", self.folder / "contents"
        self._seen: tuple[int, ...] | None = None
        self._turn = threading.Lock()

    @property
    def places(self) -> dict[str, bool]:
        """Those that are taken, each with whether a lock guards files there."""
        return {
            entry.place: entry.locked and bool(entry.manifest)
            for entry in self.entries.values()
            if entry.has_place
        }

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For one thread of one process at a time."""
        if not self.folder.is_dir():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_file(self.folder / ".gitignore", b"*\n")
        with self._turn, (self.folder / "turn").open("ab") as turn:
            _wait_for(turn)
            self.load()
            yield

    def load(self) -> None:
        """If the file is gone or broken, what this process knows still stands."""
        try:
            if (seen := _identity(self._state)) == self._seen:
                return
            state = json.loads(self._state.read_bytes())
            if state["format"] != _FORMAT:
                raise ValueError("another release wrote it")
            entries = {key: Entry(**entry) for key, entry in state["skills"].items()}
            outbox = [Change(**change) for change in state["outbox"]]
            self.owner, self.entries, self.outbox = state["owner"], entries, outbox
            self._seen, self.is_damaged = seen, False
        except (OSError, AttributeError, LookupError, TypeError, ValueError):
            if self._seen is not None:
                self.save()
            else:
                self.is_damaged = self._state.exists()

    def save(self) -> None:
        state = {
            "format": _FORMAT,
            "owner": self.owner,
            "skills": {key: vars(entry) for key, entry in self.entries.items()},
            "outbox": [vars(change) for change in self.outbox],
        }
        write_file(self._state, json.dumps(state).encode())
        self._seen, self.is_damaged = _identity(self._state), False

    def queue(self, change: Change) -> None:
        queued = [(one.skill, one.manifest) for one in self.outbox if one.held]
        if not (change.held and (change.skill, change.manifest) in queued):
            self.outbox.append(change)

    def keep(self, files: Files) -> Manifest:
        manifest = manifest_of(files)
        for path, mark in manifest.items():
            kept = self._contents / mark.removesuffix("x")
            if not kept.is_file() or kept.read_bytes() != files[path].content:
                write_file(kept, files[path].content)
        return manifest

    def files(self, manifest: Manifest) -> Files:
        try:
            files = {
                path: File(
                    (self._contents / mark.removesuffix("x")).read_bytes(), mark.endswith("x")
                )
                for path, mark in manifest.items()
            }
        except OSError:
            raise DamagedError("a file is missing from the local copy") from None
        if manifest_of(files) != manifest:
            raise DamagedError("a file of the local copy was changed")
        return files

    def drop_unused(self) -> None:
        holders: list[Entry | Change] = [*self.entries.values(), *self.outbox]
        used = {mark.removesuffix("x") for one in holders for mark in one.manifest.values()}
        for kept in self._contents.glob("*"):
            if kept.name not in used:
                kept.unlink()


def _identity(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _wait_for(turn: IO[bytes]) -> None:
    """The system lets go when the file is closed, also if the process is killed."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(turn.fileno(), msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(turn, fcntl.LOCK_EX)
