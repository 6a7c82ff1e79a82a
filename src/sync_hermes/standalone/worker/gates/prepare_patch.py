"""The gate for PREPARE_PATCH: file tools inside the worktree, and a few terminal commands."""

from pathlib import Path
from typing import Any

from sync_hermes.standalone.worker.gates.base import ModeGate, Refused
from sync_hermes.standalone.worker.gates.commands import command_in
from sync_hermes.standalone.worker.gates.effects import AREAS, NOTHING, Effect, Touch

_GIT_READS = (
    "git status",
    "git status --short",
    "git diff",
    "git diff --stat",
    "git log -5",
)
_WRITES = ("write_file", "patch")


class PreparePatchGate(ModeGate):
    tools = ("read_file", "search_files", "terminal", *_WRITES)

    def instructions(self) -> str:
        return (
            f"The worktree is {self.context.folder}. Give the file tools absolute paths within it, "
            "and use `patch` in its replace mode. The terminal runs only the manifest's commands, "
            f"and these, exactly as written: {', '.join(_GIT_READS)}. "
            "Leave your changes uncommitted."
        )

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        if tool == "terminal":
            if (command := command_in(arguments)) in _GIT_READS:
                return NOTHING
            self.check_listed(command)
            # A listed command may run code that the model has just written.
            return Effect(dict.fromkeys(AREAS, Touch.UNKNOWN), has_effect=True)
        if arguments.get("patch") or arguments.get("mode") not in (None, "replace"):
            raise Refused("Use `patch` in its replace mode, on one file.")
        path, folder = Path(arguments.get("path") or ""), self.context.folder
        if not (path.is_absolute() and path.resolve().is_relative_to(folder)):
            raise Refused(f"Give an absolute path within {folder}.")
        if ".git" in (part.casefold() for part in path.resolve().relative_to(folder).parts):
            raise Refused("Leave .git alone.")
        return Effect({}, has_effect=tool in _WRITES)
