"""PREPARE_PATCH: the file tools within the worktree, and a terminal that can hardly do more."""

from pathlib import Path
from typing import Any

from sync_hermes.delegation.worker.gates.base import Keeper, Refused
from sync_hermes.delegation.worker.gates.commands import command_in
from sync_hermes.delegation.worker.gates.effects import AREAS, NOTHING, Effect, Touch

_LOOKS = ("git status", "git status --short", "git diff", "git diff --stat", "git log -5")
_WRITES = ("write_file", "patch")


class Patching(Keeper):
    tools = ("read_file", "search_files", "terminal", *_WRITES)

    def instructions(self) -> str:
        return (
            f"The worktree is {self.scene.folder}. Give the file tools absolute paths within it, "
            "and use `patch` in its replace mode. The terminal runs only the manifest's commands, "
            f"and these, exactly as written: {', '.join(_LOOKS)}. Leave your changes uncommitted."
        )

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        if tool == "terminal":
            if (command := command_in(arguments)) in _LOOKS:
                return NOTHING
            self.check_listed(command)
            # It may run what the model has just written.
            return Effect(dict.fromkeys(AREAS, Touch.UNKNOWN), has_effect=True)
        if arguments.get("patch") or arguments.get("mode") not in (None, "replace"):
            raise Refused("Use `patch` in its replace mode, on one file.")
        path, folder = Path(arguments.get("path") or ""), self.scene.folder
        if not (path.is_absolute() and path.resolve().is_relative_to(folder)):
            raise Refused(f"Give an absolute path within {folder}.")
        if ".git" in (part.casefold() for part in path.resolve().relative_to(folder).parts):
            raise Refused("Leave .git alone.")
        return Effect({}, has_effect=tool in _WRITES)
