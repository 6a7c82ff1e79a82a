"""Finds the files that a tool call reads, writes or names.

File tools state their paths. Commands and code are parsed and never run, so a path that is computed
at run time, or that comes from another file, is missed.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from .events import ToolCall

_SCRIPTS = {
    "terminal": "command",
    "process": "data",
    "process_manage": "data",
    "execute_code": "code",
}
_LONGEST_PATH = 4_096
_MOST_LOOKED_UP = 5_000  # After this many words of a script, paths are not checked on disk.
_MOST_MATCHES = 200

_ENDS = frozenset(";&|\n")
_SECTION = re.compile(r"^\*\*\*[ \t]*(Update|Add|Delete|Move)[ \t]+File:(.+)", re.MULTILINE)
_BARE = r"""[^\s;&|()<>`=,:"'{}\[\]\0]"""
_ENCLOSED = r""""[^"\n]*+"|'[^'\n]*+'|\$\([^()\n]*+\)|\{[^{}\s"']*+\}"""
_TOKEN = re.compile(rf"(?>(?:{_ENCLOSED}|\\ |{_BARE})+)|[;&|\n>]")
_BARE_WORD = re.compile(rf"{_BARE}+")
_QUOTING = re.compile(r"""["']|\\(?= )""")
_VARIABLE = re.compile(r"\$\{(HOME|HERMES_HOME)(?::?-[^{}\n]{0,200})?\}")
# Rewrites Python's ways to build a path into shell syntax.
_SPELLINGS = (
    (re.compile(r"(?:pathlib\.)?Path\.home\(\)"), '"~"'),
    (re.compile(r"""os\.(?:environ\[|environ\.get\(|getenv\()["'](\w*HOME)["'][\])]"""), r'"$\1"'),
    (re.compile(r"""(?<=["'])\){0,3} ?/ ?(?=["'])"""), "/"),
)


class Statement(NamedTuple):
    """One simple command, or one line of a program."""

    words: list[str]  # Without quotes. `>` counts as a word.
    folder: Path  # The working folder, after any earlier `cd`.


def is_true(argument: object) -> bool:
    """Reads a flag. Some models send it as text, which Hermes converts only after some hooks."""
    return str(argument).strip().lower() in ("true", "1")


def paths_written(call: ToolCall) -> list[Path]:
    if call.name not in ("write_file", "patch"):
        return []
    named = [call.text("path"), *(path for _, paths in _sections(call) for path in paths)]
    return [call.turn.resolve(path) for path in dict.fromkeys(named) if path]


def paths_removed(call: ToolCall) -> list[Path]:
    """The paths that a patch deletes or moves away."""
    gone = (paths[0] for action, paths in _sections(call) if action in ("Delete", "Move"))
    return [call.turn.resolve(path) for path in gone]


def paths_read(call: ToolCall) -> list[Path]:
    """The file that is read, or the folder where a search starts."""
    if call.name not in ("read_file", "search_files"):
        return []
    return [call.turn.resolve(call.text("path") or ".")]


def script_of(call: ToolCall) -> str:
    return call.text(_SCRIPTS[call.name]) if call.name in _SCRIPTS else ""


def paths_named(call: ToolCall) -> list[Path]:
    """The paths in a script. A word with no slash counts if it exists or is redirected to."""
    found: dict[tuple[Path, str], list[Path]] = {}
    for words, folder in statements_of(call):
        for before, whole in zip(["", *words], words, strict=False):
            # What is quoted may be one path with spaces, or a script of its own.
            for word in (whole, *_BARE_WORD.findall(whole)):
                if (folder, word) in found and (found[folder, word] or before != ">"):
                    continue
                on_disk = len(found) < _MOST_LOOKED_UP
                is_path = "/" in word or word.startswith(("~", "$H")) or before == ">"
                is_path = is_path or (on_disk and _is_in(call, folder, word))
                found[folder, word] = paths_for(call, word, folder, on_disk) if is_path else []
    return list(dict.fromkeys(path for paths in found.values() for path in paths))


def statements_of(call: ToolCall) -> Iterator[Statement]:
    if not (script := script_of(call)):
        return
    workdir = call.text("workdir")
    folder, moves = call.turn.resolve(workdir) if workdir else call.turn.folder, 0
    for words in _split(script):
        yield Statement(list(words), folder)
        if words[0] in ("cd", "pushd", "os.chdir") and (moves := moves + 1) < _MOST_MATCHES:
            target = next((word for word in words[1:] if not word.startswith("-")), "~")
            [folder, *_] = paths_for(call, target, folder) or [folder]


def paths_for(call: ToolCall, word: str, folder: Path, on_disk: bool = True) -> list[Path]:
    """Expands a word as a shell would. With `on_disk`, also resolves links and wildcards."""
    first, slash, rest = word.partition("/")
    homes = {"$HOME": "~", "$HERMES_HOME": str(call.turn.places.home)}
    if not word or "\0" in word or len(word) + len(str(folder)) > _LONGEST_PATH:
        return []
    # Unlike `Path.expanduser`, this leaves alone a `~word` that is no user.
    path = folder / os.path.expanduser(homes.get(first, first) + slash + rest)  # noqa: PTH111
    if not on_disk:
        return [Path(os.path.normpath(path))]
    return [Path(os.path.realpath(one)) for one in _matches(path) or [path]]


@lru_cache(maxsize=1)  # Several rule groups parse the same call.
def _split(script: str) -> list[tuple[str, ...]]:
    script = _VARIABLE.sub(r"$\1", script).replace("\\\n", " ")
    for spelling, plain in _SPELLINGS:
        script = spelling.sub(plain, script)
    runs = groupby(_TOKEN.findall(script), _ENDS.__contains__)
    return [tuple(_QUOTING.sub("", one) for one in run) for is_end, run in runs if not is_end]


def _matches(path: Path) -> list[Path]:
    """Expands wildcards with a limit at each level, so `/*/*/*/*` cannot walk the whole disk."""
    if "*" not in str(path) and "?" not in str(path):
        return []
    found = [Path(path.anchor)]
    for part in path.parts[1:]:
        pattern = re.sub(r"\*+", "*", part)
        try:
            every = (one for folder in found for one in folder.glob(pattern))
            shown = (one for one in every if part[0] == "." or not one.name.startswith("."))
            found = list(islice(shown, _MOST_MATCHES))
        except (OSError, ValueError):
            return []
    return found


def _is_in(call: ToolCall, folder: Path, word: str) -> bool:
    is_wildcard = "*" in word and call.name != "execute_code"  # In code, `*` multiplies.
    return is_wildcard or os.path.lexists(folder / word)


def _sections(call: ToolCall) -> Iterator[tuple[str, list[str]]]:
    """Yields the action and paths of each section of a V4A patch."""
    for action, named in _SECTION.findall(call.text("patch") if call.name == "patch" else ""):
        yield action, [one.strip() for one in (named.split("->") if action == "Move" else [named])]
