"""Reads which skills Hermes has pinned, and restores them from a copy."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from .places import Places

MAIN = "SKILL.md"

_MOST_FILES = 2_000  # This and the size limit apply to all pinned skills together.
_LARGEST_COPY = 16 << 20
_MOST_FOLDERS = 5_000
_NOT_THE_SKILLS = ("node_modules", "venv", ".venv", ".git", "__pycache__")
_NAME = re.compile(rb"^name:(.*)", re.MULTILINE)


def usage_file(places: Places) -> Path:
    return places.skills / ".usage.json"


def pinned_names(places: Places) -> list[str]:
    return sorted(name for name, record in _usage(places).items() if record.get("pinned"))


def pinned_skills(places: Places) -> dict[str, Path | None]:
    """Maps each pinned skill to its folder, or to None if the folder is missing."""
    if not (names := pinned_names(places)):
        return {}
    folders = list(_skill_folders(places))
    found = {one.name: one for one in folders} | {_name_of(one): one for one in folders}
    return {name: found.get(name) for name in names}


class PinnedBackup:
    """An in-memory copy of the pinned skills."""

    def __init__(self, places: Places) -> None:
        self._places, self._usage = places, _usage(places)
        self._folders = {name: one for name, one in pinned_skills(places).items() if one}
        self._files: dict[Path, tuple[bytes, int]] = {}
        room, folders = _LARGEST_COPY, self._folders.values()
        others = islice((path for one in folders for path in _files_in(one)), _MOST_FILES)
        for path in dict.fromkeys([*(one / MAIN for one in folders), *others]):
            with suppress(OSError):
                if path.is_file() and (status := path.stat()).st_size <= room:
                    self._files[path] = path.read_bytes(), status.st_mode
                    room -= status.st_size

    def restore(self) -> list[str]:
        """Restores lost skills and pins, and returns their names. A real unpin keeps its record."""
        if not self._folders:
            return []
        usage = _usage(self._places)
        if lost := {name: self._usage[name] for name in self._folders if name not in usage}:
            self._places.skills.mkdir(parents=True, exist_ok=True)
            draft = usage_file(self._places).with_suffix(f".{os.getpid()}.{id(self)}")
            draft.write_text(json.dumps((usage or self._usage) | lost, indent=2), "utf-8")
            draft.replace(usage_file(self._places))
        gone = [
            name
            for name, now in pinned_skills(self._places).items()
            if name in self._folders and (now is None or _is_blank(now / MAIN))
            if self._files.get(self._folders[name] / MAIN, (b"",))[0].strip()
        ]
        for name in gone:
            self._write(self._folders[name])
        return sorted({*gone, *lost})

    def _write(self, folder: Path) -> None:
        for path, (content, mode) in self._files.items():
            if path == folder / MAIN or (path.is_relative_to(folder) and not path.exists()):
                path.parent.resolve().mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(mode)


def _usage(places: Places) -> dict[str, dict[str, Any]]:
    """Reads Hermes's usage records. As in Hermes, an unreadable file pins nothing."""
    try:
        records = json.loads(usage_file(places).read_bytes()).items()
    except (AttributeError, OSError, RecursionError, ValueError):
        return {}
    return {name: record for name, record in records if isinstance(record, dict)}


def _skill_folders(places: Places) -> Iterator[Path]:
    for folder, inner, files in islice(os.walk(places.skills, followlinks=True), _MOST_FOLDERS):
        inner[:] = sorted(one for one in inner if one[0] != "." and one not in _NOT_THE_SKILLS)
        if MAIN in files:
            yield Path(folder)


def _files_in(skill: Path) -> Iterator[Path]:
    for folder, inner, files in islice(os.walk(skill), _MOST_FOLDERS):
        inner[:] = [one for one in inner if one not in _NOT_THE_SKILLS]
        yield from (Path(folder, name) for name in files)


def _name_of(folder: Path) -> str:
    named = _NAME.search(_head_of(folder / MAIN))
    return named[1].decode(errors="replace").strip().strip("\"'") if named else folder.name


def _is_blank(path: Path) -> bool:
    return not _head_of(path).strip()


def _head_of(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4_000)
    return b""
