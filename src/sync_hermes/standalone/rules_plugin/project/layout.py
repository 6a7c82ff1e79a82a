"""Where a project begins, and which of its files matter."""

import os
import re
import stat
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from .disk import Disk
from .manifests import TYPES, type_of
from .scripts import RUNNERS

_MOST_FOLDERS = 500
_AGENT_FILES = ("CLAUDE.md", "AGENTS.md", ".cursorrules")
_SKIPPED = frozenset({
    "node_modules", "bower_components", "vendor", "third_party", "venv", "site-packages",
    "__pycache__", "build", "_build", "dist", "target", "out", "obj", "coverage", "htmlcov",
    "_site", "Pods", "testdata", "fixtures",
})  # fmt: skip
_ASIDE = frozenset({"example", "examples", "samples", "test", "tests", "spec", "benches"})
_PROSE = r"(\.(md|markdown|mdx|rst|txt|adoc))"
_README = re.compile(rf"readme{_PROSE}?", re.I)
_ARCHITECTURE = re.compile(rf"(.*architecture.*|design){_PROSE}|architecture", re.I)
_IN_ARCHITECTURE = re.compile(rf".*{_PROSE}", re.I)


class Role(IntEnum):
    """A file's role. Lower values are read first."""

    MANIFEST = 0
    INSTRUCTIONS = 1
    SCRIPTS = 2
    README = 3
    ARCHITECTURE = 4


class File(NamedTuple):
    path: Path
    role: Role
    applies: bool  # True if it is in the working folder or above, and not in a subfolder.


def own_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def may_be_project(folder: Path) -> bool:
    """False for the user's home, the folders above it, and Claude Code's config folder."""
    is_above_home = Path.home().resolve().is_relative_to(folder)
    return folder != folder.parent and not is_above_home and folder != own_folder().resolve()


def is_shared(folder: Path) -> bool:
    """Whether the folder is sticky, like /tmp, where anyone can plant a file."""
    try:
        return bool(folder.stat().st_mode & stat.S_ISVTX)
    except OSError:
        return True


def root_of(folder: Path, disk: Disk) -> Path | None:
    """Returns the nearest folder with `.git`, else a manifest, else instructions, else `folder`."""
    if not may_be_project(folder) or is_shared(folder):
        return None
    above = [one for one in (folder, *folder.parents) if may_be_project(one) and not is_shared(one)]
    for marks in ([".git"], TYPES, _AGENT_FILES):
        for one in above:
            if any(disk.has(one / mark) for mark in marks):
                return one
    return folder


def files_of(folder: Path, root: Path, depth: int, disk: Disk) -> Iterator[File]:
    """Yields the files that apply here, nearest first, then architecture docs, then the rest."""
    above = [one for one in folder.parents if one.is_relative_to(root)]
    paths = [one / name for one in (folder, *above) for name in _by_name(one, disk)]
    paths += [Path(entry.path) for one in above for entry in disk.entries(one)]
    paths += _walk(folder, depth, disk)
    roles = {path: role for path in paths if (role := _role_of(path)) is not None}
    found = (File(path, role, folder.is_relative_to(path.parent)) for path, role in roles.items())

    def rank(file: File) -> tuple[int, ...]:
        parts = file.path.relative_to(root).parts
        if file.applies:
            return 0, -len(parts), file.role
        is_aside = bool(_ASIDE.intersection(file.path.relative_to(folder).parts))
        return 1, is_aside, file.role is not Role.ARCHITECTURE, len(parts), file.role

    return (file for file in sorted(found, key=rank) if disk.real(file.path, root))


def _by_name(folder: Path, disk: Disk) -> list[str]:
    """Looks for well-known files by name, which works even in a folder too large to list."""
    return [name for name in (*TYPES, *_AGENT_FILES, "README.md") if disk.has(folder / name)]


def _walk(folder: Path, depth: int, disk: Disk) -> Iterator[Path]:
    """Walks breadth first, without following links."""
    queue = [(folder, 1)]
    for one, level in queue:
        entries = disk.entries(one)
        if level > 1 and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield Path(entry.path)
            elif level < depth and len(queue) < _MOST_FOLDERS and not _is_skipped(entry.name):
                queue.append((Path(entry.path), level + 1))


def _is_skipped(name: str) -> bool:
    return name in _SKIPPED or name.startswith(".") or name.endswith(".egg-info")


def _role_of(path: Path) -> Role | None:
    name, in_architecture = path.name, path.parent.name.lower() == "architecture"
    if type_of(path):
        return Role.MANIFEST
    if name in _AGENT_FILES:
        return Role.INSTRUCTIONS
    if name in RUNNERS:
        return Role.SCRIPTS
    if (_IN_ARCHITECTURE if in_architecture else _ARCHITECTURE).fullmatch(name):
        return Role.ARCHITECTURE
    return Role.README if _README.fullmatch(name) else None
