"""Parses a terminal call. Only a command that a shell would not expand can be checked this way."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from sync_hermes.standalone.worker.gates.base import Refused, RunContext

# Atomic groups, since `(...)++` matches wrongly before Python 3.11.5.
_WORD = r"""(?:~/)?(?>(?:[\w@%+=:,./-]++|\\'|'[^']*+'|"[^"$`\\!]*+")+)"""
_PLAIN = re.compile(rf"{_WORD}(?>(?:[ \t]++{_WORD})*)")
_PLAIN_ARGUMENTS = ("command", "timeout")
_GOOGLE = "google-workspace/scripts/google_api.py"


class Call(NamedTuple):
    program: str  # `google` for the script of Hermes's google-workspace skill.
    words: list[str]
    flags: dict[str, list[str]]

    def one(self, *names: str) -> str | None:
        if len(values := self.all(*names)) > 1:
            raise Refused(f"Give {names[-1]} once.")
        return values[0] if values else None

    def all(self, *names: str) -> list[str]:
        return [value for name in names for value in self.flags.get(name, ())]

    def allow_only(self, *names: str) -> None:
        if others := [name for name in self.flags if name not in names]:
            raise Refused(f"{others[0]} is not allowed here.")


def command_in(arguments: dict[str, Any]) -> str:
    """Returns the command, and refuses arguments such as `workdir` and `background`.

    Another folder would change what the command means, and the background would hide its output.
    """
    if others := [name for name, it in arguments.items() if it and name not in _PLAIN_ARGUMENTS]:
        raise Refused(f"Leave `{others[0]}` out.")
    return str(arguments["command"]).strip()


def parse(command: str, context: RunContext, switches: Collection[str]) -> Call:
    """Splits a plain command. Every flag except the `switches` takes a value."""
    if not _PLAIN.fullmatch(command):
        raise Refused(
            "Give one plain command: no pipe, redirection, variable or wildcard. Put values in "
            "single quotes."
        )
    program, *rest = shlex.split(command)
    if program in ("python", "python3") and rest and _is_google_script(rest[0], context):
        program, rest = "google", rest[1:]
    elif program == "google":
        raise Refused("That program is not allowed here.")
    call, remaining = Call(program, [], {}), iter(rest)
    for word in remaining:
        if not word.startswith("-"):
            call.words.append(word)
            continue
        name, has_value, value = word.partition("=")
        if name not in switches and not has_value and (value := next(remaining, "-"))[:1] == "-":
            raise Refused(f"Write it as {name}=VALUE.")
        call.flags.setdefault(name, []).append(value)
    return call


def google_script(context: RunContext) -> Path:
    return context.hermes_home / "skills/productivity" / _GOOGLE


def _is_google_script(word: str, context: RunContext) -> bool:
    path = (context.folder / Path(word).expanduser()).resolve()
    return path == google_script(context).resolve()
