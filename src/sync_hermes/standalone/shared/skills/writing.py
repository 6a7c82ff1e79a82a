"""Writes skills to disk. A file is deleted only if a copy is kept elsewhere."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from .files import Files, Manifest, is_ignored


def write_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Writes atomically. A link at `path` is replaced, and never followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".sync.tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(draft).chmod(mode)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_skill(folder: Path, now: Manifest, files: Files, private: Mapping[str, int]) -> None:
    """Changes the folder from the manifest `now` to `files`. Other files are left alone."""
    for path in now.keys() - files.keys():
        _writable((folder / path).parent)
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):  # Stops at the first folder that is not empty.
            for inner in Path(path).parents:
                (folder / inner).rmdir()
    for path, file in files.items():
        if now.get(path) != file.mark:
            _check_is_inside(folder, path)
            _writable((folder / path).parent)
            mode = (0o755 if file.executable else 0o644) & ~private.get(path, 0)
            write_file(folder / path, file.content, mode)


def obstacles(root: Path, place: str, now: Manifest, files: Files) -> Iterator[Path]:
    """Yields unversioned paths that block a write. Move each away before taking the next."""
    folder = root / place
    if files and root.is_file():  # A broken link stays, since its disk may come back.
        yield root
    for above in reversed([Path(place), *Path(place).parents][:-1] if files else []):
        _writable(root / above)
        if os.path.lexists(root / above) and not (root / above).is_dir():
            yield root / above
    for path in (path for path, file in files.items() if now.get(path) != file.mark):
        for inner in [*reversed(Path(path).parents), Path(path)][1:]:
            is_passable = inner != Path(path) and _is_real_folder(folder / inner)
            if os.path.lexists(folder / inner) and not (is_passable or inner.as_posix() in now):
                yield folder / inner


def surplus(folder: Path, files: Files, spared: Collection[Path]) -> Iterator[Path]:
    """Yields everything that differs from `files`, for a folder that was not fully scanned."""
    wanted = {folder / path: file.content for path, file in files.items()}
    needed = {above for path in (*wanted, *spared) for above in path.parents}
    waiting = [folder] if folder.is_dir() else []
    for inner in waiting:  # The loop appends to this list.
        _writable(inner)
        for path in sorted(inner.iterdir()):
            if is_ignored(path.name) or path in spared:
                continue
            if path in needed and _is_real_folder(path):
                waiting.append(path)
            elif path not in wanted or not _holds(path, wanted[path]):
                yield path


def set_aside(path: Path, to: Path) -> None:
    """Moves a path. For a link, moves the link and not its target."""
    to.parent.mkdir(parents=True, exist_ok=True)
    _writable(path.parent)
    if not path.is_symlink():
        _writable(path)
    shutil.move(path, to)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _holds(path: Path, content: bytes) -> bool:
    with suppress(OSError):
        status = path.lstat()
        is_alike = stat.S_ISREG(status.st_mode) and status.st_size == len(content)
        return is_alike and path.read_bytes() == content
    return False


def _check_is_inside(folder: Path, path: str) -> None:
    if not (folder / path).parent.resolve().is_relative_to(folder.resolve()):
        raise OSError(f"{path} would be written through a link, outside the skill")


def _writable(folder: Path) -> None:
    """Gives the owner full access, so that a `chmod` cannot prevent restoring a locked skill."""
    if folder.is_dir() and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
