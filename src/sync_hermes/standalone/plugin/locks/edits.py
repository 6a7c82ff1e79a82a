"""Works out the file edits that a Hermes tool call would make, without making them."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from ...shared.skills.files import MAIN

TOOLS = ("skill_manage", "write_file", "patch")

_SECTION = re.compile(
    r"^\*\*\*\s*(Update|Add|Delete|Move)\s+File:[ \t]*(.+?)[ \t\r]*$", re.MULTILINE
)
_MARKER = re.compile(r"^\*\*\*\s*(?:End|Begin) .*\n?", re.MULTILINE)

Rewrite = Callable[[str | None], str | None]  # Old text to new text. None means no file.


class UnfitError(Exception):
    """The edit cannot be applied to the file, so there is nothing to propose."""


class Edit(NamedTuple):
    skill: str | None  # The name given to `skill_manage`. None for file tools, which give a path.
    path: str | None  # None means that the whole skill is deleted.
    rewrite: Rewrite
    category: str = ""  # The folder in which a new skill would be created.


def edits_of(tool_name: str, args: Mapping[str, Any]) -> Iterator[Edit]:
    if tool_name == "skill_manage":
        # Newer Hermes takes a list of operations, which may inherit the call's `name`.
        for one in args.get("operations") or [args]:
            yield _of_skill(str(one.get("name") or args.get("name") or ""), one)
    elif tool_name == "write_file":
        yield Edit(None, str(args.get("path") or ""), partial(_whole, args.get("content")))
    elif args.get("mode") == "patch" or not args.get("path"):
        yield from _of_patch(str(args.get("patch") or ""))
    else:
        yield Edit(None, str(args["path"]), partial(_replacing, args))


def _of_skill(name: str, operation: Mapping[str, Any]) -> Edit:
    action, path = operation.get("action"), str(operation.get("file_path") or MAIN)
    if action == "delete":
        return Edit(name, None, _removing)
    if action == "remove_file":
        return Edit(name, path, _removing)
    if action == "write_file":
        return Edit(name, path, partial(_whole, operation.get("file_content")))
    if action == "patch" and operation.get("old_string"):
        return Edit(name, path, partial(_replacing, operation))
    category = str(operation.get("category") or "").strip() if action == "create" else ""
    return Edit(name, MAIN, partial(_whole, operation.get("content")), category)


def _of_patch(patch: str) -> Iterator[Edit]:
    """Parses a patch in the V4A format."""
    _, *parts = _SECTION.split(_MARKER.sub("", patch))
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = body.strip("\r\n").splitlines()
        if action == "Update":
            yield Edit(None, path, partial(_patching, lines))
        elif action == "Add":
            yield Edit(None, path, partial(_whole, "".join(f"{line[1:]}\n" for line in lines)))
        elif action == "Delete":
            yield Edit(None, path, _removing)
        else:
            yield from (Edit(None, one.strip(), partial(_whole, None)) for one in path.split("->"))


def _removing(_: str | None) -> None:
    return None


def _whole(content: object, _: str | None) -> str:
    if not isinstance(content, str):
        raise UnfitError("the call does not give the new content")
    return content


def _patching(lines: list[str], text: str | None) -> str | None:
    for hunk in filter(str.strip, re.split(r"^@@.*\n?", "\n".join(lines), flags=re.MULTILINE)):
        marked = [
            one if one.startswith((" ", "+", "-")) else f" {one}" for one in hunk.splitlines()
        ]
        old, new = ("\n".join(one[1:] for one in marked if one[0] != other) for other in "+-")
        change = {"old_string": old, "new_string": new}
        text = _replacing(change, text) if old else f"{text or ''}{new}\n"
    return text


def _replacing(args: Mapping[str, Any], text: str | None) -> str:
    old, new, everywhere = args.get("old_string"), args.get("new_string"), args.get("replace_all")
    if text is None or not (old and isinstance(old, str) and isinstance(new, str)):
        raise UnfitError("the file, `old_string` or `new_string` is missing")
    if text.count(old) == 1 or (everywhere and old in text):
        return text.replace(old, new)
    try:  # Hermes tolerates differences in whitespace, and agents rely on that.
        forgiving = import_module("tools.fuzzy_match").fuzzy_find_and_replace
        changed, *_, error = forgiving(text, old, new, bool(everywhere))
    except (ImportError, AttributeError):
        error = True
    if error:
        raise UnfitError("the text to replace is not in the file exactly once")
    return str(changed)
