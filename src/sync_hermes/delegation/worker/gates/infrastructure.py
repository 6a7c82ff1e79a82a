"""INFRA_OBSERVE and INFRA_CHANGE. Any machine may be in production, so each counts as that."""

import re
from typing import Any

from sync_hermes.delegation.terms.policy import AGENTS
from sync_hermes.delegation.worker.gates.base import Keeper, Refused
from sync_hermes.delegation.worker.gates.commands import command_in
from sync_hermes.delegation.worker.gates.effects import AREAS, Effect, Touch, named_in
from sync_hermes.delegation.worker.gates.programs import hides_its_work, programs_in

_OF_OTHER_MODES = {*AGENTS, *("himalaya", "sendmail", "msmtp", "mail", "mailx", "mutt")}
_OF_OTHER_MODES |= {"crontab", "at"}


class Observing(Keeper):
    """That the listed commands only observe is for the owner to judge."""

    tools = ("terminal",)

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        self.check_listed(command := command_in(arguments))
        return _effect_of(command, Touch.READ, is_vague=hides_its_work(command))


class Changing(Keeper):
    tools = ("terminal",)

    def instructions(self) -> str:
        fail_safe = "If the operation fails, carry out the rollback, and say so."
        only = super().instructions() if self.commands else "Do that operation and nothing else."
        return f"{only} {fail_safe}"

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        command = command_in(arguments)
        if self.commands:
            self.check_listed(command)
        elif self._is_out_of_bounds(command):
            raise Refused("Agents, mail, schedules and the worker itself are outside this mode.")
        is_vague = not self.commands or hides_its_work(command)
        return _effect_of(command, Touch.CHANGED, is_vague=is_vague)

    def _is_out_of_bounds(self, command: str) -> bool:
        """As a path, since a service may share the name of the worker's folder."""
        named = rf"google_api\.py|/{re.escape(self.scene.worker_root.name)}(?![\w.-])"
        return bool(programs_in(command) & _OF_OTHER_MODES or re.search(named, command))


def _effect_of(command: str, touch: Touch, *, is_vague: bool) -> Effect:
    named = {"production": touch, **named_in(command, touch)}
    return Effect(
        dict.fromkeys(AREAS if is_vague else (), Touch.UNKNOWN) | named,
        has_effect=touch is Touch.CHANGED,
        shows_mail="listing" if "mail" in named else None,
    )
