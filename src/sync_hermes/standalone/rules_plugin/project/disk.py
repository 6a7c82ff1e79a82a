"""Bounded file access for project discovery, which records each path to detect later changes."""

import json
import os
import stat
from itertools import islice
from pathlib import Path

MOST_BYTES = 64 * 1024  # Read from each text. Hermes's injection scan stops there too.
MOST_ENTRIES = 10_000
_MOST_ENTRIES_OF_A_FOLDER = 2_000
# A file could become a FIFO or a link between the check and the open.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))

_Stamp = tuple[int, ...] | None


class Disk:
    def __init__(self) -> None:
        self.left_out: dict[Path, str] = {}  # Skipped paths, each with the reason.
        self._stamps: dict[Path, _Stamp] = {}
        self._entries_left = MOST_ENTRIES

    def is_unchanged(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def has(self, path: Path) -> bool:
        return self._stamps.setdefault(path, _stamp(path)) is not None

    def real(self, path: Path, within: Path | None) -> Path | None:
        """Resolves links. Returns None if the target is missing or off limits."""
        if not self.has(path):
            return None
        real = Path(os.path.realpath(path))
        if within and not real.is_relative_to(within):
            self.left_out[path] = "it leads out of the project"
        elif real != path and (real.name.startswith(".env") or ".git" in real.parts):
            self.left_out[path] = "it leads to a file that may hold secrets"
        else:
            return real
        return None

    def text(self, path: Path, within: Path | None, most: int = MOST_BYTES) -> str:
        """Returns the text, or "" if the file is missing, unreadable or not a regular file."""
        if not (real := self.real(path, within)):
            return ""
        try:
            if not stat.S_ISREG(real.stat().st_mode):
                self.left_out[path] = "it is no ordinary file"
                return ""
            with os.fdopen(os.open(real, os.O_RDONLY | _FLAGS), "rb") as file:
                return decoded(file.read(most) or b"")
        except OSError:
            self.left_out[path] = "it cannot be read"
            return ""

    def entries(self, folder: Path) -> list[os.DirEntry[str]]:
        most = min(self._entries_left, _MOST_ENTRIES_OF_A_FOLDER)
        if not most or not self.has(folder):
            return []
        try:
            with os.scandir(folder) as listing:
                found = list(islice(listing, most))
        except OSError:
            return []
        self._entries_left -= len(found)
        if len(found) == most:
            self.left_out[folder] = "only some of its entries were looked at"
        return sorted((one for one in found if one.name.isprintable()), key=lambda one: one.name)


def _stamp(path: Path) -> _Stamp:
    try:
        about = path.stat()
    except (OSError, ValueError):
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns


def decoded(data: bytes) -> str:
    text = data.decode(json.detect_encoding(data), "replace").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
