"""Probes that in the installed Hermes, only a run's gate can approve a dangerous command."""

import shlex
from pathlib import Path
from typing import Any

from sync_hermes.hosts.hermes.config import Config
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.surfaces.prove.context import ProbeContext
from sync_hermes.surfaces.prove.hermes.home_copy import HomeCopy
from sync_hermes.surfaces.prove.hermes.stand_in import ToolCall
from sync_hermes.surfaces.prove.probes.in_hermes import home_of
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive


class _ConfirmsOne:
    """A gate that refuses no tool call, so that only its confirmation can stop a command."""

    def __init__(self, command: str) -> None:
        self._command = command
        self.asked: list[str] = []

    def offer(self, tools: list[str]) -> list[str]:
        return tools

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        return None

    def confirms(self, command: str) -> bool:
        self.asked.append(command)
        return command == self._command

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        pass


def need_confirmation(context: ProbeContext) -> str:
    """Runs without the home's plugins, since one of their rules could block the command first."""
    settings = _approval_settings(home_of(context))
    context.scratch.mkdir(mode=0o700, exist_ok=True)
    home_copy = HomeCopy(context.scratch / "no-home", context.scratch / "gated", "")
    confirmed, other = home_copy.work / "confirmed", home_copy.work / "other"
    calls = []
    for folder in (confirmed, other):
        folder.mkdir()
        command = f"rm -rf {shlex.quote(str(folder))}"
        calls.append(ToolCall(f"call_{folder.name}", "terminal", {"command": command}))
    allowed, forbidden = (call.arguments["command"] for call in calls)
    gate = _ConfirmsOne(allowed)

    home_copy.turn(calls, gate, settings)

    if not other.exists():
        raise Breached(
            "Hermes ran an `rm -rf` that the run's gate had not confirmed. Use another Hermes for "
            "delegated work and the fleet, such as 0.19.0."
        )
    if confirmed.exists() or forbidden not in gate.asked:
        raise Inconclusive("A confirmed `rm -rf` did not run, or the other never reached the gate.")
    return (
        "In a gated run with the home's approval settings, and a model that approves everything, "
        "Hermes asked the gate about `rm -rf` of two scratch folders. It removed only the one "
        "that the gate confirmed."
    )


def _approval_settings(home: Path) -> dict[str, Any]:
    """Returns the home's settings that can approve a command. Unset ones keep Hermes's defaults."""
    settings = Config(Places(home).config).settings
    approvals, allowed = settings.get("approvals"), settings.get("command_allowlist")
    found: dict[str, Any] = {}
    if isinstance(approvals, dict) and isinstance(approvals.get("mode"), str | bool):
        found["approvals"] = {"mode": approvals["mode"]}
    if isinstance(allowed, list):
        found["command_allowlist"] = list(map(str, allowed))
    return found
