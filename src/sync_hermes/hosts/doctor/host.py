"""What the doctor needs to know of any host."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from sync_hermes.core.urls import DEFAULT_PORT
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.hosts.skill import SKILLS, locked_in


class Answer(NamedTuple):
    text: str
    read_id: str | None  # The profile read that the plugin or the hook made for that turn.


class Host(Protocol):
    signs_calls: bool  # Whether its MCP connection must be refused without the plugin's signature.

    def check(self) -> Iterator[Finding]:
        """Checks the local install. Raises `SyncError` for a file that cannot be read."""

    def connection(self) -> Connection | None: ...

    def ask(self, question: str) -> Answer: ...


def how_to_reinstall(command: str, folder: Path, url: str | None) -> str:
    url = url or f"http://127.0.0.1:{DEFAULT_PORT}"
    return f"Run `sync-hermes {command} {shlex.quote(str(folder))} --url {url}`."


def check_skill(skills: Path, reinstall: str) -> Finding:
    for skill in SKILLS:
        path = skill.path_in(skills)
        if not path.is_file():
            return failed("skill", f"{path} is missing.", reinstall)
        if not skill.is_current_in(skills) and skill.name not in locked_in(skills):
            return warning("skill", f"{path} was edited, or is of another release.", reinstall)
    return passed("skill", ", ".join(skill.name for skill in SKILLS))
