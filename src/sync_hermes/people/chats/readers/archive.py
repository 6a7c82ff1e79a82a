"""Gives the files of a zip, a folder or a single file in one way, and unpacks nothing to disk."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from sync_hermes.core.errors import Invalid
from sync_hermes.core.file_formats import is_zip, refuse_other_formats
from sync_hermes.core.input_files import errors_prefixed, past_limit
from sync_hermes.core.progress import Progress

MOST_FILES = 300_000
MOST_GIGABYTES = 20
MOST_PACKING = 500  # Chats pack about 5 to 1, and one repeated byte about 1,000 to 1.
READING = "Reading chats (MB)"

_SMALL_BYTES = 50_000_000  # Files of this size are quick to read, however tightly they are packed.
_LISTING_BYTES = 200 * MOST_FILES
_DAMAGED = "it is a damaged zip, perhaps from a download that stopped early. Download it again."
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class Archive:
    sizes: Mapping[str, int]
    open_bytes: Callable[[str], IO[bytes]]
    progress: Progress
    is_one_file: bool = False

    @property
    def names(self) -> list[str]:
        return sorted(self.sizes)

    def named(self, pattern: re.Pattern[str]) -> list[str]:
        """The files, in any folder, whose own name matches. macOS's `._` files are left out."""
        last = ((name, name.rpartition("/")[2]) for name in self.names)
        return [name for name, own in last if pattern.fullmatch(own) and not own.startswith("._")]

    @contextmanager
    def open_text(self, name: str) -> Iterator[io.TextIOWrapper]:
        with self.open_bytes(name) as file:
            encoding = json.detect_encoding(file.read(4))
            file.seek(0)
            yield io.TextIOWrapper(file, encoding, errors="replace")

    def read_each(
        self, names: Sequence[str], read: Callable[[IO[str]], Iterator[Any]]
    ) -> Iterator[tuple[str, Any]]:
        """Yields what `read` finds in each file, with the file's name, and reports the progress."""
        total, done, shown = sum(self.sizes[name] for name in names), 0, -1
        if total > MOST_GIGABYTES * 10**9:
            raise past_limit(MOST_GIGABYTES, "GB of chats", "Give one of its files at a time.")
        for name in names:
            with self.open_text(name) as text, self._errors_naming(name):
                for found in read(text):
                    if (
                        megabytes := (done + cast(IO[bytes], text.buffer).tell()) // 10**6
                    ) != shown:
                        self.progress(READING, shown := megabytes, total // 10**6)
                    yield name, found
            done += self.sizes[name]

    @contextmanager
    def _errors_naming(self, name: str) -> Iterator[None]:
        if self.is_one_file:
            yield
        else:
            with errors_prefixed(name):
                yield


@contextmanager
def open_archive(path: Path, progress: Progress) -> Iterator[Archive]:
    if path.is_dir():
        yield Archive(_sizes_in(path), lambda name: (path / name).open("rb"), progress)
        return
    with path.open("rb") as file:
        start = file.read(32)
    if not is_zip(start):
        refuse_other_formats(start, "Give the export as you downloaded it.")
        yield Archive({path.name: path.stat().st_size}, lambda _: path.open("rb"), progress, True)
        return
    try:
        with _Listed(path) as listed, zipfile.ZipFile(listed) as packed:
            _check_packing(packed.infolist())
            sizes = {one.filename: one.file_size for one in packed.infolist()}
            yield Archive(sizes, packed.open, progress)
    except _ZIP_ERRORS:
        raise Invalid(_DAMAGED) from None


class _Listed(io.FileIO):
    """`zipfile` reads an archive's whole list of files in one call, so a large read is refused."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > _LISTING_BYTES:
            raise past_limit(MOST_FILES, "files", "Unpack it, and give one of its folders.")
        return super().read(size)


def _sizes_in(folder: Path) -> dict[str, int]:
    paths = list(islice(folder.rglob("*"), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise past_limit(MOST_FILES, "files", "Give one of its folders.")
    files = (one for one in paths if one.suffix in (".json", ".jsonl", ".zip") and one.is_file())
    return {one.relative_to(folder).as_posix(): one.stat().st_size for one in files}


def _check_packing(files: Sequence[zipfile.ZipInfo]) -> None:
    chats = [one for one in files if PurePosixPath(one.filename).suffix in (".json", ".jsonl")]
    if any(one.flag_bits & 1 for one in chats):
        raise Invalid("it has a password. Unpack it, and give the folder.")
    # Python unpacks a block of the other methods whole, however large it turns out to be.
    if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in chats):
        raise Invalid("it is packed by an unusual method. Unpack it, and give the folder.")
    unpacked = sum(one.file_size for one in chats)
    if unpacked > max(_SMALL_BYTES, MOST_PACKING * sum(one.compress_size for one in chats)):
        raise Invalid(
            f"it unpacks to over {MOST_PACKING} times its size, which no export of chats does."
        )
