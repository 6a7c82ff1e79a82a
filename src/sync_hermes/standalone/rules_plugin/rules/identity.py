"""Enforces the seal on SOUL.md and the rules, which the agent may not change or reseal."""

import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path

from ...shared import hermes
from .. import call_paths
from ..events import Breach, Outcome, ToolCall, Turn
from ..places import PLUGIN_NAME, Places
from ..rulebook import Rulebook
from ..seal import Seal, fault_in
from .base import RuleGroup

_RULE = "boot.verify_identity"
_LONGEST_SOUL = 20_000
_LOOSENS = re.compile(
    r"""sync[-_]hermes ["',\s]+ rules ["',\s]+ (?:seal|apply|remove) \b"""
    rf"""| \bplugins ["',\s]+ (?:disable|remove|rm|uninstall) ["',\s]+ {PLUGIN_NAME}""",
    re.VERBOSE,
)
_FOR_THE_OWNER = (
    "Only the user changes or seals SOUL.md and the rules, in a terminal of their own. Tell them "
    "what you would change, and do not try another way."
)
_LOOKING = frozenset(
    {"cd", "ls", "du", "stat", "file", "wc", "cat", "head", "tail", "grep", "rg", "diff", "sort"}
)
_DISCARDED = re.compile(r"2> ?/dev/null\b")
_WAITS_FOR_OTHERS = ("clarify", "delegate_task")  # The owner may reseal while these calls wait.


class Identity(RuleGroup):
    def __init__(self) -> None:
        self._thread = threading.local()  # Hermes runs a call from start to end on one thread.

    def refuse(self, turn: Turn) -> Breach | None:
        if not turn.rules[_RULE]:
            return None
        fault = fault_in(turn.places, Rulebook.read(turn.places).was_sealed)
        return (
            Breach(_RULE, f"This agent will not work until it is sealed again. {fault}")
            if fault
            else None
        )

    def prompt_sections(self, turn: Turn, supplied: str) -> Iterator[str]:
        seal = Seal.read(turn.places) if turn.rules[_RULE] else None
        if seal:
            yield (
                f"# Identity\n\nIDENTITY_HASH: {seal.identity_hash[:16]}, verified. The user has "
                "sealed your SOUL.md and your operating rules, and only they can change either."
            )
        # Hermes gives a subagent no SOUL.md.
        soul = hermes.text_of(turn.places.soul, _LONGEST_SOUL)
        if soul and soul[:200] not in supplied and not hermes.looks_injected(soul):
            yield f"# SOUL.md, whose constraints bind you too\n\n{soul}"

    def block(self, call: ToolCall) -> Breach | None:
        if not call.turn.rules[_RULE] or _only_looks(call):
            return None
        places = call.turn.places
        # A command may name SOUL.md or rules.yaml to read them. Writing either breaks the seal.
        enforcing = [places.seal, places.plugin]
        if (
            _LOOSENS.search(call_paths.script_of(call))
            or _any_within(call_paths.paths_named(call), enforcing)
            or _any_within(call_paths.paths_written(call), [*enforcing, places.soul, places.rules])
        ):
            return Breach(_RULE, _FOR_THE_OWNER)
        return None

    def convert(self, call: ToolCall) -> None:
        is_watched = call.turn.rules[_RULE] and call.name not in _WAITS_FOR_OTHERS
        self._thread.before = _enforcing_files(call.turn.places) if is_watched else None

    def observe(self, call: ToolCall, outcome: Outcome) -> Breach | None:
        """Undoes changes to the seal or the plugin, since `block` cannot catch them all."""
        before, self._thread.before = getattr(self._thread, "before", None), None
        if before is None:
            return None
        changed = {path: was for path, was in before.items() if _content_of(path) != was}
        for path, was in changed.items():
            path.unlink(missing_ok=True)
            if was is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(was)
        undone = f"That changed the seal or the rules' plugin, and was undone. {_FOR_THE_OWNER}"
        return Breach(_RULE, undone) if changed else None


def _only_looks(call: ToolCall) -> bool:
    """Whether the command only reads. `du -sh ~/.hermes/*` names the seal, but is harmless."""
    command = _DISCARDED.sub("", call.text("command"))
    if call.name != "terminal" or any(sign in command for sign in (">", "$(", "<(", "`")):
        return False
    return all(words[0] in _LOOKING for words, _ in call_paths.statements_of(call))


def _any_within(paths: list[Path], guarded: list[Path]) -> bool:
    """Ignores case, as a Mac does. Compares strings, since a script may name thousands of paths."""
    starts = tuple(f"{one.resolve()}{os.sep}".casefold() for one in guarded)
    return any(f"{path}{os.sep}".casefold().startswith(starts) for path in paths)


def _enforcing_files(places: Places) -> dict[Path, bytes | None]:
    files = (places.seal, places.rulebook, places.plugin / "plugin.yaml")
    return {path: _content_of(path) for path in (*files, *places.plugin.rglob("*.py"))}


def _content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
