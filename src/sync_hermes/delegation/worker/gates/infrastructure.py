"""INFRA_OBSERVE and INFRA_CHANGE. Any machine may be in production, so each counts as that."""

import re
from typing import Any

from sync_hermes.delegation.terms.policy import AGENTS
from sync_hermes.delegation.worker.gates.base import Keeper, Refused
from sync_hermes.delegation.worker.gates.commands import command_in
from sync_hermes.delegation.worker.gates.effects import AREAS, Effect, Touch, named_in

_AS_A_PROGRAM = r"(?:^|[;&|(`\n]|\b(?:sudo|env|exec|nohup|npx|uvx|xargs)\s)\s*(?:\S*/)?"
_OF_OTHER_MODES = (*AGENTS, "himalaya", "sendmail", "msmtp", "mailx?", "mutt", "crontab", "at")
_OUT_OF_BOUNDS = re.compile(rf"{_AS_A_PROGRAM}(?:{'|'.join(_OF_OTHER_MODES)})(?!\S)|google_api\.py")


class Observing(Keeper):
    """That the listed commands only observe is for the owner to judge."""

    tools = ("terminal",)

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        self.check_listed(command := command_in(arguments))
        return Effect({"production": Touch.READ, **named_in(command, Touch.READ)})


class Changing(Keeper):
    tools = ("terminal",)

    def instructions(self) -> str:
        fail_safe = "If the operation fails, carry out the rollback, and say so."
        only = super().instructions() if self.commands else "Do that operation and nothing else."
        return f"{only} {fail_safe}"

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        command, others = command_in(arguments), {}
        if self.commands:
            self.check_listed(command)
        elif _OUT_OF_BOUNDS.search(command) or self.scene.worker_root.name in command:
            raise Refused("Agents, mail, schedules and the worker itself are outside this mode.")
        else:
            others = dict.fromkeys(AREAS, Touch.UNKNOWN)
        named = {"production": Touch.CHANGED, **named_in(command, Touch.CHANGED)}
        return Effect(others | named, has_effect=True)
