"""The gates for INFRA_OBSERVE and INFRA_CHANGE. Every machine is assumed to be production."""

import re
from collections.abc import Iterator
from typing import Any

from sync_hermes.standalone.contracts.policy import AGENTS
from sync_hermes.standalone.worker.gates.base import ModeGate, Refused
from sync_hermes.standalone.worker.gates.commands import command_in
from sync_hermes.standalone.worker.gates.effects import AREAS, Effect, Touch, named_in

_OF_OTHER_MODES = {*AGENTS, *("himalaya", "sendmail", "msmtp", "mail", "mailx", "mutt")}
_OF_OTHER_MODES |= {"crontab", "at"}
_BETWEEN_COMMANDS = re.compile(r"[;&|(`\n]")
_WRAPPER = re.compile(r"sudo|doas|env|exec|nohup|nice|setsid|timeout|xargs|npx|uvx|(?:ba|z|da)?sh")
_NO_PROGRAM = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|if|then|else|do|[!{]")
_TAKE_A_NAME = ("-u", "--user", "-g", "--group")
_RUNS_A_SCRIPT = re.compile(
    r"(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby|php|make|just|npm|npx|uvx?|ssh|eval|source|\."
    r"|ansible[\w-]*|terraform|tofu|.*\.(?:sh|py|js|pl|rb)"
)
_SYSTEM_FOLDERS = ("", "/bin", "/sbin", "/usr/bin", "/usr/sbin")


class InfraObserveGate(ModeGate):
    """Allows only the listed commands. The owner must judge whether they really only observe."""

    tools = ("terminal",)

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        self.check_listed(command := command_in(arguments))
        return _effect_of(command, Touch.READ, is_vague=runs_a_script(command))


class InfraChangeGate(ModeGate):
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
        is_vague = not self.commands or runs_a_script(command)
        return _effect_of(command, Touch.CHANGED, is_vague=is_vague)

    def _is_out_of_bounds(self, command: str) -> bool:
        """Matches the worker's folder only as a path, since a service may have the same name."""
        named = rf"google_api\.py|/{re.escape(self.context.worker_root.name)}(?![\w.-])"
        return bool(programs_in(command) & _OF_OTHER_MODES or re.search(named, command))


def _effect_of(command: str, touch: Touch, *, is_vague: bool) -> Effect:
    named = {"production": touch, **named_in(command, touch)}
    return Effect(
        dict.fromkeys(AREAS if is_vague else (), Touch.UNKNOWN) | named,
        has_effect=touch is Touch.CHANGED,
        shows_mail="listing" if "mail" in named else None,
    )


def programs_in(command: str) -> set[str]:
    """Returns the programs that a command starts. A guess, since only a shell could be sure."""
    return {path.rpartition("/")[2] for path in _paths_in(command)}


def runs_a_script(command: str) -> bool:
    """Whether the command runs a script, so that its text does not show what it touches."""
    parts = (path.rpartition("/") for path in _paths_in(command))
    return any(
        folder not in _SYSTEM_FOLDERS or _RUNS_A_SCRIPT.fullmatch(name) for folder, _, name in parts
    )


def _paths_in(command: str) -> Iterator[str]:
    for part in _BETWEEN_COMMANDS.split(command):
        words = (word.strip("\"')") for word in part.split())
        for word in words:
            if word in _TAKE_A_NAME:
                next(words, None)
            elif not _NO_PROGRAM.fullmatch(word):
                yield word
                if not _WRAPPER.fullmatch(word.rpartition("/")[2]):
                    break
