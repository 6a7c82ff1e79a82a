"""Changes to the disk. Nothing is removed here that is not kept elsewhere."""

import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from .files import Files, Manifest


def write_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Whole or not at all, and in place of a link, never through it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".sync.tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(draft).chmod(mode)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_skill(folder: Path, now: Manifest, files: Files) -> None:
    """`now` is what the folder holds. What it does not name is left alone."""
    for path in now.keys() - files.keys():
        _writable((folder / path).parent)
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):  # At the first that is not empty.
            for inner in Path(path).parents:
                (folder / inner).rmdir()
    for path, file in files.items():
        if now.get(path) != file.mark:
            _check_is_inside(folder, path)
            _writable((folder / path).parent)
            write_file(folder / path, file.content, 0o755 if file.executable else 0o644)


def set_aside(path: Path, shelf: Path) -> Path:
    """A link is moved itself, and what it points to stays."""
    shelf.mkdir(parents=True, exist_ok=True)
    if not path.is_symlink():
        _writable(path)
    return Path(shutil.move(path, shelf / f"{path.name}-{time.time_ns()}"))


def _check_is_inside(folder: Path, path: str) -> None:
    if not (folder / path).parent.resolve().is_relative_to(folder.resolve()):
        raise OSError(f"{path} would be written through a link, outside the skill")


def _writable(folder: Path) -> None:
    """Else a `chmod` would keep a locked skill from being restored."""
    if folder.is_dir() and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
