"""Temporary folders for working copies of the store, and cleanup after a killed process.

A process holds the home's lock while it uses such a folder. So any folder that the next holder of
the lock finds is a leftover.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sync_hermes.app.process_locks import locked_file

BACKUPS = "backups"  # The folder in the home for the backups that migrations make.

_LOCK = "copy.lock"
_PATTERNS = (".sync-restore-*", ".sync-backup-*", f"{BACKUPS}/.sync-backup-*")


@contextmanager
def scratch_folder(home: Path, purpose: str, parent: Path | None = None) -> Iterator[Path]:
    """Yields a temporary folder in `parent`, or by default in the home.

    For a folder outside the home, a file of the same name in the home records its path for cleanup.
    """
    name = f".sync-{purpose}-{secrets.token_hex(6)}"
    folder = (parent or home).resolve() / name
    with locked_file(home / _LOCK):
        try:
            if folder.parent != home.resolve():
                (home / name).write_bytes(bytes(folder))
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            with suppress(OSError):  # The next start tries again, and an erasure reports it.
                _remove(home / name)


def remove_leftovers(home: Path, *, wait: bool) -> None:
    """Removes leftover folders. Without `wait`, does nothing while a backup or a restore runs."""
    if _folders(home):
        with locked_file(home / _LOCK, wait=wait) as is_held:
            for path in _folders(home) if is_held else ():
                _remove(path)


def _folders(home: Path) -> list[Path]:
    return [path for pattern in _PATTERNS for path in home.glob(pattern)]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
        return
    elsewhere = Path(path.read_bytes().decode(errors="surrogateescape"))
    if elsewhere.name == path.name and elsewhere.is_dir():
        shutil.rmtree(elsewhere)
    path.unlink()
