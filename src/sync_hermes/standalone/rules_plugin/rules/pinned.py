"""A pinned skill may be edited, but is not deleted until it is unpinned."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile, islice, pairwise, takewhile
from pathlib import Path, PurePath
from typing import Any

from .. import journal
from ..call_paths import (
    paths_for,
    paths_named,
    paths_removed,
    paths_written,
    script_of,
    statements_of,
)
from ..events import Breach, Outcome, ToolCall, Turn
from ..pins import MAIN, PinnedBackup, pinned_names, pinned_skills, usage_file
from .base import RuleGroup

_RULE = "gates.keep_pinned_skills"
_EDITORS = ("skill_manage", "write_file", "patch")
_MOST_TOLD = 50
_MOST_READ = 2_000  # Limit on commands, and on words in each. Later deletions are restored.
_BEFORE_A_COMMAND = ("sudo", "command", "env", "nohup", "time", "git", "then", "do")
_REMOVERS = ("rm", "unlink", "shred", "trash", "trash-put", "truncate")
_REMOVES_IN_CODE = re.compile(r"(^|\.)(rmtree|unlink)$|^os\.remove$")
_WRITES_IN_CODE = re.compile(r"""\.write_text\(|\bjson\.dump\(|\.usage\.json["'], ?["'][wa]""")


class Pinned(RuleGroup):
    def __init__(self) -> None:
        self._running = threading.local()  # A call runs, start to end, in one thread.

    def prompt_sections(self, turn: Turn, supplied: str) -> Iterable[str]:
        if turn.rules[_RULE] and (names := pinned_names(turn.places)):
            more = " and others" if names[_MOST_TOLD:] else ""
            listed = " ".join(", ".join(name[:64] for name in names[:_MOST_TOLD]).split())
            yield f"Pinned skills, which you may edit but not delete: {listed}{more}."

    def block(self, call: ToolCall) -> Breach | None:
        if not _may_delete(call) or not (pinned := pinned_skills(call.turn.places)):
            return None
        skills = {name: folder and folder.resolve() for name, folder in pinned.items()}
        usage = usage_file(call.turn.places).resolve()
        for target in _targets(call, skills):
            if target == usage:
                return Breach(
                    _RULE,
                    f"{usage} holds the pins, and only Hermes writes it. If the user wants a skill "
                    "unpinned, that is `hermes curator unpin NAME`.",
                )
            if name := next((one for one in skills if _hits(target, one, skills[one])), None):
                return Breach(_RULE, f"The skill '{name}' is pinned. {_advice(name)}")
        return None

    def convert(self, call: ToolCall) -> None:
        """Copies the pinned skills. It converts nothing, but is the last hook before the tool."""
        if _may_delete(call):
            self._running.copy = PinnedBackup(call.turn.places)

    def observe(self, call: ToolCall, outcome: Outcome) -> str | None:
        copy = vars(self._running).pop("copy", None)
        if not (copy and _may_delete(call) and (names := copy.restore())):
            return None
        note = f"This removed what is pinned, so it was put back: {', '.join(names)}."
        entry = {"rule": _RULE, "action": "restored", "agent": call.turn.kind, "tool": call.name}
        journal.append(call.turn.places.block_log, entry | {"why": note})
        return f"{note} {_advice(names[0])}"


def _may_delete(call: ToolCall) -> bool:
    return bool((call.name in _EDITORS or script_of(call)) and call.turn.rules[_RULE])


def _advice(name: str) -> str:
    return (
        "You may edit it, but not delete or empty it. If the user wants it gone, "
        f"`hermes curator unpin {name}` comes first."
    )


def _hits(target: Path | str, name: str, folder: Path | None) -> bool:
    if isinstance(target, str):
        return PurePath(target).name in (name, folder and folder.name)
    return folder is not None and (folder / MAIN).is_relative_to(target)


def _targets(call: ToolCall, skills: dict[str, Path | None]) -> Iterator[Path | str]:
    """Yields the paths, and the names of skills, that the call would delete or overwrite."""
    usage = usage_file(call.turn.places).resolve()
    if call.name == "skill_manage":
        listed = call.args.get("operations")
        for one in listed if isinstance(listed, list) and listed else [call.args]:
            if isinstance(one, Mapping) and _ends_a_skill(one):
                yield str(one.get("name") or call.args.get("name") or "").strip()
    is_emptied = call.name == "write_file" and not call.text("content").strip()
    yield from (path for path in paths_written(call) if is_emptied or path == usage)
    yield from paths_removed(call)
    script = script_of(call)
    if usage.name in script and _WRITES_IN_CODE.search(script) and usage in paths_named(call):
        yield usage
    for words, folder in islice(statements_of(call), _MOST_READ):
        command = list(dropwhile(_BEFORE_A_COMMAND.__contains__, words[:_MOST_READ])) or [""]
        match [PurePath(command[0]).name, *command[1:]]:
            case ["hermes", "curator", "unpin", name, *_]:
                skills.pop(name, None)  # So the rest of the line may delete it.
            case ["hermes", "skills", "uninstall", *names]:
                yield from names
            case [program, *rest]:
                yield from _removed_by(call, program, rest, folder, skills)


def _ends_a_skill(operation: Mapping[str, Any]) -> bool:
    action = operation.get("action")
    if action == "delete":
        return True
    if PurePath(str(operation.get("file_path") or MAIN)).parts[-2:] != (MAIN,):
        return False
    content = operation.get("file_content" if action == "write_file" else "content")
    is_emptied = action in ("write_file", "edit") and not str(content or "").strip()
    return action == "remove_file" or is_emptied


def _removed_by(
    call: ToolCall, program: str, rest: list[str], folder: Path, skills: Mapping[str, Path | None]
) -> Iterator[Path]:
    def paths(words: Iterable[str]) -> list[Path]:
        return [path for word in words for path in paths_for(call, word, folder)]

    home, usage = call.turn.places.skills.resolve(), usage_file(call.turn.places).resolve()
    given = takewhile(lambda word: word not in (">", "#"), rest)
    operands = [word for word in given if not word.startswith("-")]
    if ">" in rest and operands[-1:] in (["1"], ["2"]):  # The digit of `2> FILE`.
        operands.pop()
    overwritten = [word for before, word in pairwise(rest) if before == ">"]
    if program == "tee" or (program == "sed" and any(word.startswith("-i") for word in rest)):
        overwritten += operands
    overwritten += operands[-1:] if program in ("cp", "mv") else []
    yield from (path for path in paths(overwritten) if path == usage)
    if program in _REMOVERS and "--cached" not in rest:
        yield from paths(operands)
    elif program == "mv" and "-t" not in rest:
        refiled = any(_is_still_found(path, home) for path in paths(operands[-1:]))
        yield from (path for path in paths(operands[:-1]) if not (refiled and path.is_dir()))
    elif any(map(_REMOVES_IN_CODE.search, [program, *rest])):
        # Code often joins a name to a parent folder, so naming a parent does not count here.
        own = {path for one in skills.values() if one for path in (one, one / MAIN)}
        yield from (path for path in paths(rest) if path in own or path == usage)


def _is_still_found(path: Path, skills: Path) -> bool:
    """Whether Hermes would still find a skill that is moved to this path."""
    is_inside = path.is_relative_to(skills)
    return is_inside and not any(one.startswith(".") for one in path.relative_to(skills).parts)
