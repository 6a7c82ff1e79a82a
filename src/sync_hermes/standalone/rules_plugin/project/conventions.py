"""Finds the CLAUDE.md files that apply in a folder, in the places where Claude Code looks."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .disk import Disk
from .layout import is_shared, own_folder
from .texts import Text, screened

_MOST_FILES = 40
_MOST_HOPS = 5
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.S)
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]{1,200}\.(?:md|markdown|mdc|txt))\b")
_FOR_SOME_PATHS = re.compile(r"---\n(?:(?!---).*\n){0,50}?paths:")


def conventions_for(folder: Path, root: Path | None, personal: bool, disk: Disk) -> list[Text]:
    """Returns the files, most general first. Without `personal`, only the project's shared ones."""
    found: dict[Path, Text | None] = {}

    def take(path: Path, within: Path | None, hops: int = 0) -> None:
        real = disk.real(path, within)
        if not real or real in found:
            return
        if len(found) == _MOST_FILES:
            disk.left_out[path] = "there are too many files of conventions"
            return
        written = disk.text(path, within)
        text = found[real] = screened(path, written, disk.left_out)
        if path.parent.name == "rules" and _FOR_SOME_PATHS.match(written):
            found[real] = None
        elif text and hops < _MOST_HOPS:
            for name in _IMPORT.findall(_CODE.sub("", written))[:_MOST_FILES]:
                start = Path.home() if name.startswith("~/") else real.parent
                take(Path(os.path.normpath(start / name.removeprefix("~/"))), within, hops + 1)

    for path, within in _places(folder, root, personal, disk):
        take(path, within)
    return [text for text in found.values() if text]


def _places(
    folder: Path, root: Path | None, personal: bool, disk: Disk
) -> Iterator[tuple[Path, Path | None]]:
    """Yields each candidate path, with the folder that its links and imports must stay in."""
    if personal:  # The user's own files are unconfined, since they often link to dotfiles.
        own = own_folder()
        for path in (Path(_MANAGED, "CLAUDE.md"), own / "CLAUDE.md", *_rules(own, None, disk)):
            yield path, None
    for one in reversed((folder, *folder.parents)[:-1]):
        is_inside = root is not None and one.is_relative_to(root)
        if is_inside or (personal and not is_shared(one)):
            within = root if is_inside else one
            paths = [one / "CLAUDE.md", one / ".claude" / "CLAUDE.md"]
            paths += _rules(one / ".claude", within, disk)
            paths += [one / "CLAUDE.local.md"] if personal else []
            yield from ((path, within) for path in paths)


def _rules(claude: Path, within: Path | None, disk: Disk) -> list[Path]:
    entries = disk.entries(claude / "rules") if disk.real(claude / "rules", within) else []
    return [Path(entry.path) for entry in entries if entry.name.endswith(".md")][: _MOST_FILES // 2]
