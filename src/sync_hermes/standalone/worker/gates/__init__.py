"""Enforces a contract's manifest. Each mode has a gate, which refuses all it does not allow."""

import json
from collections.abc import Callable
from typing import Any

from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.standalone.worker.cleaner import output_of
from sync_hermes.standalone.worker.gates.base import ModeGate, Refused, ResearchGate, RunContext
from sync_hermes.standalone.worker.gates.effects import NOTHING, Effect
from sync_hermes.standalone.worker.gates.external_action import ExternalActionGate
from sync_hermes.standalone.worker.gates.infrastructure import InfraChangeGate, InfraObserveGate
from sync_hermes.standalone.worker.gates.prepare_patch import PreparePatchGate
from sync_hermes.standalone.worker.gates.private_read import PrivateReadGate
from sync_hermes.standalone.worker.gates.scheduled_autonomy import ScheduledAutonomyGate

__all__ = ["ContractGate", "RunContext"]

_MODE_GATES: dict[Mode, type[ModeGate]] = {
    Mode.REPORT_ONLY: ModeGate,
    Mode.RESEARCH_ONLY: ResearchGate,
    Mode.PRIVATE_READ: PrivateReadGate,
    Mode.INFRA_OBSERVE: InfraObserveGate,
    Mode.PREPARE_PATCH: PreparePatchGate,
    Mode.INFRA_CHANGE: InfraChangeGate,
    Mode.EXTERNAL_ACTION: ExternalActionGate,
    Mode.SCHEDULED_AUTONOMY: ScheduledAutonomyGate,
}
_LONGEST_LOGGED = 200_000


class ContractGate:
    def __init__(self, context: RunContext, log: Callable[..., None]) -> None:
        self._mode_gate, self._log = _MODE_GATES[context.contract.mode](context), log
        self._effects: dict[str, Effect] = {}  # For the calls that were allowed.
        self.instructions = self._mode_gate.instructions()

    def offer(self, tools: list[str]) -> list[str]:
        needed = [tool for tool in tools if tool in self._mode_gate.tools]
        todo = [tool for tool in tools if tool in ModeGate.TODO]
        offered = sorted(todo + needed) if needed or not self._mode_gate.tools else []
        self._log(offered=offered)
        return offered

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str | None:
        if tool in ModeGate.TODO:
            return None
        what, effect, refusal = _described(arguments), NOTHING, None
        try:
            if tool not in self._mode_gate.tools:
                raise Refused(f"This mode has no {tool}.")
            effect = self._effects[what] = self._mode_gate.allow(tool, arguments)
        except Refused as why:
            refusal = f"Refused by the contract. {why}"
        except Exception as error:  # Malformed arguments must not let the call through.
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
        """Confirms a dangerous command only if the manifest lists it exactly."""
        if not (is_listed := command.strip() in self._mode_gate.commands):
            self._log(unconfirmed=command)
        return is_listed

    def note(self, tool: str, arguments: dict[str, Any], result: str) -> None:
        if effect := self._effects.get(what := _described(arguments)):
            self._mode_gate.note_output(effect, output_of(result))
            self._log(tool=tool, what=what, result=result, shows_mail=effect.shows_mail)


def _described(arguments: dict[str, Any]) -> str:
    named = arguments.get("command") or arguments.get("path")
    return str(named or json.dumps(arguments, ensure_ascii=False))[:_LONGEST_LOGGED]
