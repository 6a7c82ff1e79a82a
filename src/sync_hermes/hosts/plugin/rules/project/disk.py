"""All that discovery reads goes through here: bounded, and noted so that a change can be told."""

import codecs
import os
import stat
from itertools import islice
from pathlib import Path

MOST_BYTES = 64 * 1024  # Of a text. Hermes scans no further for injected orders.
MOST_ENTRIES = 10_000
_MOST_ENTRIES_OF_A_FOLDER = 2_000
# A file may turn into a FIFO or a link between the look and the opening.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))

_Stamp = tuple[int, ...] | None


class Disk:
    def __init__(self) -> None:
        self.left_out: dict[Path, str] = {}  # With the reason.
        self._stamps: dict[Path, _Stamp] = {}
        self._entries_left = MOST_ENTRIES

    def is_unchanged(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def has(self, path: Path) -> bool:
        return self._stamps.setdefault(path, _stamp(path)) is not None

    def real(self, path: Path, within: Path | None) -> Path | None:
        """Where a path leads, if that exists and may be read."""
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
        """Empty for what is missing, unreadable, or no ordinary file."""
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
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data[:200].count(0) * 8 > len(data[:200]):  # With no mark: a zero beside Latin letters.
        encoding = "utf-16-be" if data[:200:2].count(0) > data[1:200:2].count(0) else "utf-16-le"
    else:
        encoding = "utf-8-sig"
    text = data.decode(encoding, "replace").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
