"""What is on the disk. It runs after every tool call, so only a file that changed is read."""

import os
import stat
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import files as rules
from .files import MAIN, SUPPORT, File, Files, Manifest

_MOST_VISITED = 20_000  # In the search for new skills, which a link could lead anywhere.
_CLOCK_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


@dataclass
class Folder:
    manifest: Manifest = field(default_factory=dict)
    link: str | None = None  # Where the folder itself points, if it is a symbolic link.
    fault: str | None = None  # Why it cannot be versioned.
    nested: list[str] = field(default_factory=list)  # The places of skills inside it.
    size: int = 0


class Scanner:
    """A place is a folder's path under the root, written with `/`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._root = os.fspath(root)
        self._marks: dict[str, tuple[tuple[int, ...], str]] = {}

    def folder(self, place: str, known: Collection[str] = ()) -> Folder:
        path, found = f"{self._root}/{place}", Folder()
        try:
            if os.path.islink(path):  # noqa: PTH114
                found.link = os.readlink(path)  # noqa: PTH115
            self._collect(place, "", found, known)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            found.fault = f"it cannot be read ({error.strerror})"
        return found

    def read(self, place: str, manifest: Manifest) -> Files:
        folder = self.root / place
        return {
            path: File((folder / path).read_bytes(), mark.endswith("x"))
            for path, mark in manifest.items()
        }

    def discover(self, known: Collection[str]) -> Iterator[tuple[str, bool]]:
        """Outside the known skills: each skill's place with True, each Markdown file with False."""
        waiting, followed, visited = [""], {os.path.realpath(self._root)}, 0
        while waiting and visited < _MOST_VISITED:
            place = waiting.pop(0)
            entries = _entries(f"{self._root}/{place}")
            visited += len(entries) + 1
            if place and any(entry.name == MAIN for entry in entries):
                yield place.rstrip("/"), True
                continue
            for entry in entries:
                if (inner := place + entry.name) in known or rules.is_ignored(entry.name):
                    continue
                if not _is_folder(entry):
                    yield from [(inner, False)] * entry.name.endswith(".md")
                elif not entry.is_symlink() or _is_new(os.path.realpath(entry), followed):
                    waiting.append(f"{inner}/")

    def _collect(self, place: str, below: str, found: Folder, known: Collection[str]) -> None:
        with os.scandir(f"{self._root}/{place}/{below}") as listing:
            entries = [entry for entry in listing if not rules.is_ignored(entry.name)]
        for entry in entries:
            path = below + entry.name
            if len(found.manifest) > rules.MAX_FILES or below.count("/") >= rules.MAX_DEPTH:
                found.fault = f"it has over {rules.MAX_FILES:,} files, or {rules.MAX_DEPTH} levels"
                return
            try:
                if not entry.is_dir(follow_symlinks=False):
                    self._add(entry, path, found)
                elif _is_a_skill(entry, path) or f"{place}/{path}" in known:
                    found.nested.append(f"{place}/{path}")
                else:
                    self._collect(place, f"{path}/", found, known)
            except FileNotFoundError:  # It went while we looked.
                continue

    def _add(self, entry: os.DirEntry[str], path: str, found: Folder) -> None:
        status = entry.stat(follow_symlinks=False)
        found.size += status.st_size
        if not stat.S_ISREG(status.st_mode):
            found.fault = f"{path!r} is a link or a device, which could lead out of the skill"
        elif status.st_size > rules.MAX_FILE_BYTES or found.size > rules.MAX_SKILL_BYTES:
            found.fault = rules.fault_in_sizes([found.size])
        else:
            found.manifest[path] = self._mark(entry.path, status)

    def _mark(self, path: str, status: os.stat_result) -> str:
        # Unlike the time of modification, the time of change cannot be set back.
        seen = (status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)
        if (before := self._marks.get(path)) and before[0] == seen:
            return before[1]
        is_executable = os.name == "posix" and bool(status.st_mode & stat.S_IXUSR)
        tick = _CLOCK_TICK_NS if status.st_ctime_ns % 10**7 else _COARSE_TICK_NS
        is_settled = (
            time.time_ns() - max(seen[:2]) > tick
        )  # Else a second write could look the same.
        mark = File(Path(path).read_bytes(), is_executable).mark
        if is_settled:
            self._marks[path] = seen, mark
        return mark


def _is_a_skill(entry: os.DirEntry[str], path: str) -> bool:
    return path.partition("/")[0] not in SUPPORT and os.path.lexists(f"{entry.path}/{MAIN}")


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _is_new(target: str, followed: set[str]) -> bool:
    is_new = target not in followed
    followed.add(target)
    return is_new
