"""Scans skill folders. This runs after every tool call, so it rereads only what has changed."""

import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import files as rules
from .files import MAIN, SUPPORT, File, Files, Manifest

_MOST_VISITED = 20_000  # Limits the search for new skills, since a link could lead anywhere.
_CLOCK_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000

Stamp = tuple[int, int, int, int]  # From `stat`. Any change to a file or folder changes it.
Known = Mapping[str, bool]  # The place of each tracked skill, and whether a lock guards it.


@dataclass
class Folder:
    manifest: Manifest = field(default_factory=dict)
    link: str | None = None  # Where the folder itself points, if it is a symbolic link.
    fault: str | None = None  # Why none of it can be versioned.
    strays: dict[str, str] = field(default_factory=dict)  # Unversionable paths, with reasons.
    private: dict[str, int] = field(default_factory=dict)  # The mode bits that each file lacks.
    nested: list[str] = field(default_factory=list)  # The places of skills inside it.
    size: int = 0
    stamps: dict[str, Stamp] = field(default_factory=dict)  # For each path that was scanned.

    def left_out(self) -> str:
        """Lists the first few unversionable paths, with reasons."""
        named = [f"{path[:80]!r} {why}" for path, why in sorted(self.strays.items())[:3]]
        more = len(self.strays) - len(named)
        return "; ".join(named) + f"; and {more:,} more" * bool(more)


class Scanner:
    """A place is a folder's path under the root, written with `/`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._root = os.fspath(root)
        self._marks: dict[str, tuple[Stamp, str]] = {}
        self._folders: dict[str, Folder] = {}
        self._known: Known = {}

    def folders(self, known: Known) -> dict[str, Folder]:
        """Scans the known skills. A folder whose stamps are all unchanged comes from the cache."""
        if known != self._known:  # `known` decides which inner folders are separate skills.
            self._known, self._folders = known, {}
        return {place: self._unchanged(place) or self._list(place) for place in known}

    def folder(self, place: str, known: Known) -> Folder:
        path, found = f"{self._root}/{place}", Folder()
        try:
            found.stamps[path] = _stamp(status := os.lstat(path))
            if stat.S_ISLNK(status.st_mode):
                found.link = os.readlink(path)  # noqa: PTH115
                found.stamps[f"{path}/"] = _stamp(os.lstat(f"{path}/"))
            self._collect(place, "", found, known)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            found.fault = f"it cannot be read ({error.strerror})"
        for one, why in rules.unfit(sorted(found.manifest)):
            found.strays[one] = why
            del found.manifest[one]
        if MAIN in found.strays:
            found.fault = f"its {MAIN} {found.strays[MAIN]}"
        return found

    def read(self, place: str, manifest: Manifest) -> Files:
        folder = self.root / place
        return {
            path: File((folder / path).read_bytes(), mark.endswith("x"))
            for path, mark in manifest.items()
        }

    def discover(self, known: Collection[str]) -> Iterator[tuple[str, bool]]:
        """Yields (place, True) for each unknown skill, and (path, False) for loose Markdown."""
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

    def _unchanged(self, place: str) -> Folder | None:
        if (before := self._folders.get(place)) is None:
            return None
        try:
            for path, stamp in before.stamps.items():
                if _stamp(os.lstat(path)) != stamp:
                    return None
        except OSError:
            return None
        return replace(before)

    def _list(self, place: str) -> Folder:
        started, found = time.time_ns(), self.folder(place, self._known)
        is_settled = all(_is_settled(stamp, started) for stamp in found.stamps.values())
        if is_settled and found.manifest and not found.fault:
            self._folders[place] = replace(found)
        return found

    def _collect(self, place: str, below: str, found: Folder, known: Known) -> None:
        with os.scandir(f"{self._root}/{place}/{below}") as listing:
            entries = [entry for entry in listing if not rules.is_ignored(entry.name)]
        for entry in entries:
            path = below + entry.name
            if len(found.manifest) > rules.MAX_FILES or below.count("/") >= rules.MAX_DEPTH:
                found.fault = f"it has over {rules.MAX_FILES:,} files, or {rules.MAX_DEPTH} levels"
                return
            try:
                found.stamps[entry.path] = _stamp(entry.stat(follow_symlinks=False))
                if _is_a_skill(entry, place, path, known):
                    found.nested.append(f"{place}/{path}")
                elif entry.is_dir(follow_symlinks=False):
                    self._collect(place, f"{path}/", found, known)
                else:
                    self._add(entry, path, found)
            except FileNotFoundError:  # It was deleted during the scan.
                continue

    def _add(self, entry: os.DirEntry[str], path: str, found: Folder) -> None:
        status = entry.stat(follow_symlinks=False)
        if not stat.S_ISREG(status.st_mode):
            found.strays[path] = "is a link or a device, which could lead out of the skill"
        elif status.st_size > rules.MAX_FILE_BYTES:
            found.strays[path] = f"is over {rules.MAX_FILE_BYTES >> 20} MB"
        elif found.size + status.st_size > rules.MAX_SKILL_BYTES:
            found.fault = rules.fault_in_sizes([found.size + status.st_size])
        else:
            found.size += status.st_size
            found.manifest[path] = self._mark(entry.path, status)
            if unread := ~status.st_mode & (stat.S_IRGRP | stat.S_IROTH):
                found.private[path] = unread | unread >> 2  # Withhold execute along with read.

    def _mark(self, path: str, status: os.stat_result) -> str:
        seen = _stamp(status)
        if (before := self._marks.get(path)) and before[0] == seen:
            return before[1]
        is_executable = os.name == "posix" and bool(status.st_mode & stat.S_IXUSR)
        is_settled = _is_settled(seen, time.time_ns())
        mark = File(Path(path).read_bytes(), is_executable).mark
        if is_settled:
            self._marks[path] = seen, mark
        return mark


def _stamp(status: os.stat_result) -> Stamp:
    # Unlike mtime, ctime cannot be set back.
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _is_settled(stamp: Stamp, now: int) -> bool:
    """Whether a stamp is old enough to cache. Writes within one clock tick can share a stamp."""
    tick = _CLOCK_TICK_NS if stamp[0] % 10**7 else _COARSE_TICK_NS
    return now - max(stamp[:2]) > tick


def _is_a_skill(entry: os.DirEntry[str], place: str, path: str, known: Known) -> bool:
    """Whether an inner folder is its own skill. New ones in support or locked folders are not."""
    inner = f"{place}/{path}"
    if path.partition("/")[0] in SUPPORT:
        return known.get(inner, False)
    return inner in known or (
        not known.get(place)
        and entry.is_dir(follow_symlinks=False)
        and os.path.lexists(f"{entry.path}/{MAIN}")
    )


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
