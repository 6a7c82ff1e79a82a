"""Which files a call of a tool reaches.

A file tool says so. A command or a program is only read, never run: a path that it works out as it
goes, or that stands in another file, is not seen.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .happenings import ToolCall

_SCRIPTS = {"terminal": "command", "process": "data", "execute_code": "code"}
_LONGEST_PATH = 4_096
_MOST_LOOKED_UP = 5_000  # Past so many words of one script, the disk is no longer asked.
_MOST_MATCHES = 200

_SECTION = re.compile(r"^\*\*\*[ \t]*(Update|Add|Delete|Move)[ \t]+File:(.+)", re.MULTILINE)
_BARE = r"""[^\s;&|()<>`=,:"'{}\[\]\0]"""
_TOKEN = re.compile(rf"""(?:"[^"\n]*+"|'[^'\n]*+'|\\ |{_BARE})++|[;&|\n]|>""")
_BARE_WORD = re.compile(rf"{_BARE}+")
_QUOTING = re.compile(r"""["']|\\(?= )""")
_VARIABLE = re.compile(r"\$\{(HOME|HERMES_HOME)(?::?-[^{}\n]{0,200})?\}")
# Python's ways to spell a path, and what a shell would have written.
_SPELLINGS = (
    (re.compile(r"(?:pathlib\.)?Path\.home\(\)"), '"~"'),
    (re.compile(r"""os\.(?:environ\[|environ\.get\(|getenv\()["'](\w*HOME)["'][\])]"""), r'"$\1"'),
    (re.compile(r"""(?<=["'])\){0,3} ?/ ?(?=["'])"""), "/"),
)


class Statement(NamedTuple):
    """One simple command, or one line of a program."""

    words: list[str]  # Less their quotes. `>` is a word.
    folder: Path  # After each `cd` that came before.


def paths_written(call: ToolCall) -> list[Path]:
    if call.name not in ("write_file", "patch"):
        return []
    named = [call.text("path"), *(path for _, paths in _sections(call) for path in paths)]
    return [call.turn.resolve(path) for path in dict.fromkeys(named) if path]


def paths_removed(call: ToolCall) -> list[Path]:
    """Those of `paths_written` that a patch deletes or moves away."""
    gone = (paths[0] for action, paths in _sections(call) if action in ("Delete", "Move"))
    return [call.turn.resolve(path) for path in gone]


def paths_read(call: ToolCall) -> list[Path]:
    """Of a search, the folder in which it starts."""
    if call.name not in ("read_file", "search_files"):
        return []
    return [call.turn.resolve(call.text("path") or ".")]


def script_of(call: ToolCall) -> str:
    return call.text(_SCRIPTS[call.name]) if call.name in _SCRIPTS else ""


def paths_named(call: ToolCall) -> list[Path]:
    """A word with no slash counts if there is such a file, or if output is sent to it."""
    found: dict[tuple[Path, str], list[Path]] = {}
    for words, folder in statements_of(call):
        for before, whole in zip(["", *words], words, strict=False):
            # What is quoted may be one path with spaces, or a script of its own.
            for word in (whole, *_BARE_WORD.findall(whole)):
                if (folder, word) in found:
                    continue
                on_disk = len(found) < _MOST_LOOKED_UP
                is_path = "/" in word or word.startswith(("~", "$H")) or before == ">"
                is_path = is_path or (on_disk and _is_in(folder, word))
                found[folder, word] = paths_for(call, word, folder, on_disk) if is_path else []
    return list(dict.fromkeys(path for paths in found.values() for path in paths))


def statements_of(call: ToolCall) -> Iterator[Statement]:
    if not (script := _VARIABLE.sub(r"$\1", script_of(call)).replace("\\\n", " ")):
        return
    for spelling, plain in _SPELLINGS:
        script = spelling.sub(plain, script)
    folder, words, moves = call.turn.resolve(call.text("workdir") or "."), [], 0
    for token in [*_TOKEN.findall(script), ";"]:
        if token not in ";&|\n":
            words.append(_QUOTING.sub("", token))
        elif words:
            yield Statement(words, folder)
            if words[0] in ("cd", "pushd", "os.chdir") and (moves := moves + 1) < _MOST_MATCHES:
                [folder, *_] = paths_for(call, words[-1] if words[1:] else "~", folder) or [folder]
            words = []


def paths_for(call: ToolCall, word: str, folder: Path, on_disk: bool = True) -> list[Path]:
    """What a shell would make of the word: with `on_disk`, through links and wildcards too."""
    first, slash, rest = word.partition("/")
    homes = {"$HOME": "~", "$HERMES_HOME": str(call.turn.places.home)}
    if not word or "\0" in word or len(word) + len(str(folder)) > _LONGEST_PATH:
        return []
    path = folder / os.path.expanduser(homes.get(first, first) + slash + rest)
    if not on_disk:
        return [Path(os.path.normpath(path))]
    return [Path(os.path.realpath(one)) for one in _matches(path) or [path]]


def _matches(path: Path) -> list[Path]:
    """Level by level, so that `/*/*/*/*` cannot walk the whole disk."""
    if "*" not in str(path) and "?" not in str(path):
        return []
    found = [Path(path.anchor)]
    for part in path.parts[1:]:
        pattern = re.sub(r"\*+", "*", part)
        try:
            found = [one for folder in found for one in folder.glob(pattern)][:_MOST_MATCHES]
        except (OSError, ValueError):
            return []
    return found


def _is_in(folder: Path, word: str) -> bool:
    return "*" in word or os.path.lexists(os.path.join(folder, word))


def _sections(call: ToolCall) -> Iterator[tuple[str, list[str]]]:
    """Of a patch in the V4A format."""
    for action, named in _SECTION.findall(call.text("patch") if call.name == "patch" else ""):
        yield action, [one.strip() for one in (named.split("->") if action == "Move" else [named])]
