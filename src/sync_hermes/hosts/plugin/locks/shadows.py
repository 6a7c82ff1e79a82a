"""Files elsewhere that Hermes would take for a locked skill. Each is renamed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from . import files as rules
from .files import MAIN, File, folded
from .keeper import Keeper, Report
from .local_copy import DamagedError

_SUFFIX = ".shadowed"
_MOST_VISITED = 5_000


def clear(keeper: Keeper, paths: Iterable[Path], report: Report) -> None:
    locked = keeper.names.locked()
    for path in paths if locked else ():
        taken = names_of(path) & locked.keys()
        if taken and os.path.lexists(path) and not _is_tracked(keeper, path):
            _put_away(keeper, locked[min(taken)], path, report)


def markdown_in(folder: Path) -> Iterator[Path]:
    """Of a folder of skills that is not ours to version."""
    for visited, (inner, folders, names) in enumerate(os.walk(folder, followlinks=True)):
        if visited > _MOST_VISITED:
            return
        support = rules.SUPPORT if MAIN in names else ()
        folders[:] = [one for one in folders if not (rules.is_ignored(one) or one in support)]
        yield from (Path(inner, name) for name in names if name.endswith(".md"))


def names_of(path: Path) -> set[str]:
    if path.name != MAIN:
        return {folded(path.stem)}
    with suppress(OSError):  # As for a link that leads nowhere, or to itself.
        status = path.stat()
        return set(_claimed_by(path, status.st_ctime_ns, status.st_size))
    return {folded(path.parent.name)}


@lru_cache(maxsize=4_096)
def _claimed_by(path: Path, *_: int) -> frozenset[str]:
    return frozenset(rules.claims(path.parent.name, {MAIN: File(_head(path))}))


def _head(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():  # A pipe would never end.
            with path.open("rb") as file:
                return file.read(rules.MAX_FILE_BYTES)
    return b""


def _is_tracked(keeper: Keeper, path: Path) -> bool:
    """A second way to a file that is as its version has it is no shadow."""
    real, mark = Path(os.path.realpath(path.parent), path.name), File(_head(path)).mark
    for entry in keeper.copy.entries.values():
        if real.is_relative_to(folder := os.path.realpath(keeper.root / entry.place)):
            kept = entry.manifest.get(real.relative_to(folder).as_posix(), "")
            if kept.removesuffix("x") == mark:
                return True
    return False


def _put_away(keeper: Keeper, key: str, path: Path, report: Report) -> None:
    entry = keeper.copy.entries[key]
    # Any other file is more likely a note that happens to have the name.
    if path.name == MAIN and (content := _head(path)) and not path.is_symlink():
        with suppress(DamagedError):
            files = keeper.copy.files(entry.manifest) | {MAIN: File(content)}
            keeper.hold(key, files, f"{path.parent.name}/{path.name} took this skill's name.")
            keeper.copy.save()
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
