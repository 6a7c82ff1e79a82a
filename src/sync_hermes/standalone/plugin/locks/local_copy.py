"""The last known state of each skill, and the unsent changes. Locks work offline from this."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ...shared.skills import files as rules
from ...shared.skills.files import MAIN, File, Files, Manifest, manifest_of
from ...shared.skills.writing import write_file

_FORMAT = 1


class DamagedError(Exception):
    """The local copy cannot be read. The next exchange with the service repairs it."""


@dataclass
class Entry:
    """One tracked skill. `place` is the path of its folder below the skills folder."""

    name: str
    place: str
    manifest: Manifest = field(default_factory=dict)  # What its folder should hold.
    link: str | None = None
    locked: bool = False
    version: int | None = None  # The service's version that this is based on. None until synced.
    digest: str | None = None  # The service's digest of that version.
    behind: bool = False  # The service did not accept a change, so the skill must be fetched.
    private: dict[str, int] = field(default_factory=dict)  # File modes, which versions omit.

    @property
    def has_place(self) -> bool:
        """A deleted skill gives up its place, unless it is locked."""
        return bool(self.manifest or self.locked)


@dataclass
class Change:
    skill: str  # Its entry's key.
    manifest: Manifest
    reason: str
    held: bool = False  # Blocked by a lock: it is not on disk, and can only be proposed.
    base: int | None = None  # The version that a held change was made to.


class LocalCopy:
    def __init__(self, skills: Path) -> None:
        # Beside the skills folder, so it survives that folder's deletion.
        self.folder = skills.with_name(f".{skills.name}.sync")
        self.shelf = self.folder / "set-aside"
        self.owner = ""
        self.entries: dict[str, Entry] = {}  # By folded name.
        self.outbox: list[Change] = []
        self.is_damaged = False
        self._state, self._contents = self.folder / "state.json", self.folder / "contents"
        self._seen: tuple[int, ...] | None = None
        self._lock = threading.Lock()

    @property
    def places(self) -> dict[str, bool]:
        """Maps each occupied place to whether it holds the files of a locked skill."""
        return {
            entry.place: entry.locked and bool(entry.manifest)
            for entry in self.entries.values()
            if entry.has_place
        }

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Locks the copy against other threads and processes, and loads it."""
        if not self.folder.is_dir():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_file(self.folder / ".gitignore", b"*\n")
        with self._lock, (self.folder / "turn").open("ab") as lock_file:
            _take_lock(lock_file)
            self.load()
            yield

    def load(self) -> None:
        """Loads the state. A missing or broken file is rewritten from memory, if possible."""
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


def _take_lock(lock_file: IO[bytes]) -> None:
    """Takes a file lock. The system releases it when the file is closed or the process dies."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock_file.fileno(), msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(lock_file, fcntl.LOCK_EX)


class LockedNames:
    """The names that locks protect: each locked skill's folder name and declared name."""

    def __init__(self, copy: LocalCopy) -> None:
        self._copy = copy
        self._declared: dict[str, str | None] = {}  # Cached by mark: every tool call needs it.

    def locked(self) -> dict[str, str]:
        """Maps each protected name to its skill's key."""
        locked = {key: entry for key, entry in self._copy.entries.items() if entry.locked}
        declared = {self._own(entry.manifest.get(MAIN)): key for key, entry in locked.items()}
        return {name: key for name, key in declared.items() if name} | {key: key for key in locked}

    def taken_by(self, key: str, files: Files) -> set[str]:
        """The locked names that a skill would gain with these files."""
        taken = rules.claims(key, files) & self.locked().keys()
        if taken and (entry := self._copy.entries.get(key)):
            taken -= rules.claims(key, self._copy.files(entry.manifest))
        return taken

    def _own(self, mark: str | None) -> str | None:
        if mark and mark not in self._declared:
            with suppress(DamagedError):
                self._declared[mark] = rules.own_name(self._copy.files({MAIN: mark})[MAIN].content)
        return self._declared.get(mark or "")
