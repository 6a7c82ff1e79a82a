"""Renames stray files that Hermes would load in place of a locked skill of the same name."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ...shared.skills import files as rules
from ...shared.skills.files import MAIN, File, folded
from .local_copy import DamagedError
from .tracker import Report, SkillTracker

_SUFFIX = ".shadowed"
_MOST_VISITED = 5_000


def clear(tracker: SkillTracker, paths: Iterable[Path], report: Report) -> None:
    locked = tracker.names.locked()
    for path in paths if locked else ():
        taken = names_of(path) & locked.keys()
        if taken and os.path.lexists(path) and not _is_tracked(tracker, path):
            _put_away(tracker, locked[min(taken)], path, report)


def markdown_in(folder: Path) -> Iterator[Path]:
    """Yields the Markdown files in a skills folder, outside the skills' support folders."""
    for visited, (inner, folders, names) in enumerate(os.walk(folder, followlinks=True)):
        if visited > _MOST_VISITED:
            return
        support = rules.SUPPORT if MAIN in names else ()
        folders[:] = [one for one in folders if not (rules.is_ignored(one) or one in support)]
        yield from (Path(inner, name) for name in names if name.endswith(".md"))


def names_of(path: Path) -> set[str]:
    if path.name != MAIN:
        return {folded(path.stem)}
    with suppress(OSError):  # Such as a broken or looping link.
        status = path.stat()
        return set(_claimed_by(path, status.st_ctime_ns, status.st_size))
    return {folded(path.parent.name)}


@lru_cache(maxsize=4_096)
def _claimed_by(path: Path, *_: int) -> frozenset[str]:
    return frozenset(rules.claims(path.parent.name, {MAIN: File(_head(path))}))


def _head(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():  # Reading a pipe would block.
            with path.open("rb") as file:
                return file.read(rules.MAX_FILE_BYTES)
    return b""


def _is_tracked(tracker: SkillTracker, path: Path) -> bool:
    """Whether the path leads to an unchanged file of a tracked skill, which is no clash."""
    real, mark = Path(os.path.realpath(path.parent), path.name), File(_head(path)).mark
    for entry in tracker.copy.entries.values():
        if real.is_relative_to(folder := os.path.realpath(tracker.root / entry.place)):
            kept = entry.manifest.get(real.relative_to(folder).as_posix(), "")
            if kept.removesuffix("x") == mark:
                return True
    return False


def _put_away(tracker: SkillTracker, key: str, path: Path, report: Report) -> None:
    entry = tracker.copy.entries[key]
    # Propose only a SKILL.md. Any other file is probably a note that happens to have the name.
    if path.name == MAIN and (content := _head(path)) and not path.is_symlink():
        with suppress(DamagedError):
            files = tracker.copy.files(entry.manifest) | {MAIN: File(content)}
            tracker.hold(key, files, f"{path.parent.name}/{path.name} took this skill's name.")
            tracker.copy.save()
    names = (path.with_name(path.name + _SUFFIX + f"-{n}" * bool(n)) for n in range(10_000))
    try:
        moved = path.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError as error:
        report.remarks.append(
            f"{path} has the name of the locked {entry.name}, and stays: {error}."
        )
        return
    report.restored.append(entry.name)
    report.remarks.append(
        f"{path} had the name of the locked {entry.name}. It is now {moved.name}."
    )
