"""Holds a run to its manifest. Each mode has a keeper, and what no keeper allows is refused."""

import json
from collections.abc import Callable
from typing import Any

from sync_hermes.delegation.terms.modes import Mode
from sync_hermes.delegation.worker.cleaning import output_of
from sync_hermes.delegation.worker.gates.base import Keeper, Refused, Scene
from sync_hermes.delegation.worker.gates.effects import NOTHING, Effect
from sync_hermes.delegation.worker.gates.infrastructure import Changing, Observing
from sync_hermes.delegation.worker.gates.patching import Patching
from sync_hermes.delegation.worker.gates.reading import Reading
from sync_hermes.delegation.worker.gates.research import Research
from sync_hermes.delegation.worker.gates.scheduling import Scheduling
from sync_hermes.delegation.worker.gates.sending import Sending

__all__ = ["ContractGate", "Scene"]

_KEEPERS: dict[Mode, type[Keeper]] = {
    Mode.REPORT_ONLY: Keeper,
    Mode.RESEARCH_ONLY: Research,
    Mode.PRIVATE_READ: Reading,
    Mode.INFRA_OBSERVE: Observing,
    Mode.PREPARE_PATCH: Patching,
    Mode.INFRA_CHANGE: Changing,
    Mode.EXTERNAL_ACTION: Sending,
    Mode.SCHEDULED_AUTONOMY: Scheduling,
}
_LONGEST_LOGGED = 200_000


class ContractGate:
    def __init__(self, scene: Scene, log: Callable[..., None]) -> None:
        self._keeper, self._log = _KEEPERS[scene.contract.mode](scene), log
        self._effects: dict[str, Effect] = {}  # Of the calls that were allowed.
        self.instructions = self._keeper.instructions()

    def offer(self, tools: list[str]) -> list[str]:
        needed = [tool for tool in tools if tool in self._keeper.tools]
        todo = [tool for tool in tools if tool in Keeper.TODO]
        offered = sorted(todo + needed) if needed or not self._keeper.tools else []
        self._log(offered=offered)
        return offered

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        if tool in Keeper.TODO:
            return None
        what, effect, refusal = _described(arguments), NOTHING, None
        try:
            if tool not in self._keeper.tools:
                raise Refused(f"This mode has no {tool}.")
            effect = self._effects[what] = self._keeper.allow(tool, arguments)
        except Refused as why:
            refusal = f"Refused by the contract. {why}"
        except Exception as error:  # Arguments of a kind that nobody foresaw.
            refusal = f"Refused, since it could not be checked ({type(error).__name__})."
        self._log(
            tool=tool,
            what=what,
            refusal=refusal,
            touches=effect.touches,
            has_effect=effect.has_effect,
        )
        return refusal

    def confirms(self, command: str) -> bool:
        """Only one that the owner read, letter for letter."""
        return command.strip() in self._keeper.commands

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        if effect := self._effects.get(what := _described(arguments)):
            self._keeper.saw(effect, output_of(result))
            self._log(tool=tool, what=what, result=result, shows_mail=effect.shows_mail)


def _described(arguments: dict[str, Any]) -> str:
    named = arguments.get("command") or arguments.get("path")
    return str(named or json.dumps(arguments, ensure_ascii=False))[:_LONGEST_LOGGED]
