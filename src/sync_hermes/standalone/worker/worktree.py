"""The linked Git worktree in which a patch is prepared."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sync_hermes.core.errors import Conflict, Forbidden
from sync_hermes.core.text import shorten

_LONGEST_DIFF = 5_000_000
_MOST_NEW_FILES = 500


class Worktree(NamedTuple):
    folder: Path
    head: str


class Changes(NamedTuple):
    files: list[str]
    diff: str
    head_moved: bool


def prepare(root: Path, manifest: Mapping[str, Any]) -> Worktree:
    """Creates the worktree, or reuses an existing one. Relative paths start from `root`."""
    root = root.resolve()
    repository, folder = (
        (root / Path(manifest[name]).expanduser()).resolve() for name in ("repository", "worktree")
    )
    if root not in folder.parents or folder.is_relative_to(repository):
        raise Forbidden(f"The worktree must lie under {root}, and outside the repository.")
    if not folder.exists():
        base = manifest.get("base") or "HEAD"
        _git(repository, "worktree", "add", "--detach", "--", str(folder), base)
    elif not (folder / ".git").is_file() or _store_of(folder) != _store_of(repository):
        raise Conflict(f"{folder} exists, and is no linked worktree of {repository}.")
    return Worktree(folder, _git(folder, "rev-parse", "HEAD").strip())


def changes_in(worktree: Worktree) -> Changes:
    """Reads the changes from Git, rather than from the run's answer. The index is not touched."""
    folder, plain = worktree.folder, ("diff", "--no-ext-diff", "--no-textconv", "--binary")
    changed = _git(folder, *plain, "--name-only", "-z", worktree.head).split("\0")[:-1]
    new = _git(folder, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    diff = _git(folder, *plain, worktree.head) + "".join(
        _git(folder, *plain, "--no-index", "--", "/dev/null", name, differs=True)
        for name in new[:_MOST_NEW_FILES]
    )
    head_moved = _git(folder, "rev-parse", "HEAD").strip() != worktree.head
    return Changes(sorted(changed + new), diff[:_LONGEST_DIFF], head_moved)


def _store_of(folder: Path) -> Path:
    return (folder / _git(folder, "rev-parse", "--git-common-dir").strip()).resolve()


def _git(folder: Path, *words: str, differs: bool = False) -> str:
    """Runs Git with the repository's hooks off, since nobody approved them."""
    command = ["git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-C"]
    try:
        done = subprocess.run([*command, folder, *words], capture_output=True, timeout=600)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Conflict(f"Git could not be run: {shorten(str(error), 200)}") from None
    if done.returncode not in ((0, 1) if differs else (0,)):
        raise Conflict(f"Git refused: {shorten(done.stderr.decode(errors='replace'), 300)}")
    return done.stdout.decode(errors="replace")
