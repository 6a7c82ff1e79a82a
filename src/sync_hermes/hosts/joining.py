"""Parses an invite link, and checks and sets up the hosts for `join`.

The checks run before the link is used, since it works only once.
"""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from sync_hermes.api.invites import JOIN_PATH, TOKEN_PREFIX
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.files import read_text
from sync_hermes.core.urls import is_loopback, service_url
from sync_hermes.hosts import skill
from sync_hermes.hosts.claude_code import install as claude_code
from sync_hermes.hosts.claude_code.project import Project, read_json, section
from sync_hermes.hosts.connection import SERVER_NAME, Connection, check_name_is_free
from sync_hermes.hosts.consent import Consent
from sync_hermes.hosts.hermes import install as hermes
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.skill_folder import keep
from sync_hermes.standalone.shared.installation import key_in

# A mail or a chat may add brackets, a query or a full stop.
_LINK = re.compile(rf"<?(\S{{1,2000}}){JOIN_PATH}/({TOKEN_PREFIX}[0-9a-f]{{48}})(?:[/?#>.]\S*)?")


class Link(NamedTuple):
    url: str
    token: str

    @classmethod
    def read(cls, text: str) -> Self:
        found = _LINK.fullmatch(text.strip())
        if found is None:  # Do not echo the text, which may contain most of a secret.
            raise Invalid(
                "That is no invite link, or only a part of one. Copy all of it: it looks like "
                f"https://sync.example.com{JOIN_PATH}/{TOKEN_PREFIX}..."
            )
        return cls(service_url(found[1]), found[2])

    @property
    def is_in_the_clear(self) -> bool:
        return self.url.lower().startswith("http:") and not is_loopback(self.url)


class InHermes(NamedTuple):
    home: Home
    orchestrator: str | None

    @property
    def folder(self) -> Path:
        return self.home.folder

    def check(self, url: str, replace: bool) -> None:
        home = self.home
        if (home.folder / ORCHESTRATOR_MARKER).exists():
            raise Conflict(
                f"{home.folder} is an orchestrator's home. Name your own agent's with --home."
            )
        _check_writable(home.env, home.config, home.plugin / "plugin.yaml", *_skills(home.skills))
        read_text(home.env)
        config = Config(home.config)  # Changed in memory only.
        config.add(Connection(url, "").mcp_url)
        config.set_orchestrator(self._reachable(url))
        _check_no_key(home.folder, key_in(home.folder), replace)

    def install(self, connection: Connection, consent: Consent) -> list[str]:
        address = self._reachable(connection.url)
        keep_skills = partial(keep, self.home.skills, connection)
        remarks = hermes.install(self.home, connection, None, address, keep_skills, consent)
        if self.orchestrator and not address:
            remarks.append(
                f"The orchestrator is at {self.orchestrator} on its own host. To connect it, run "
                "`sync-hermes hermes install` with --orchestrator."
            )
        return remarks

    def _reachable(self, url: str) -> str:
        address = self.orchestrator or ""
        return "" if is_loopback(address) and not is_loopback(url) else address


class InClaudeCode(NamedTuple):
    project: Project

    @property
    def folder(self) -> Path:
        return self.project.folder

    def check(self, url: str, replace: bool) -> None:
        project = self.project
        _check_writable(project.servers, project.settings, *_skills(project.skills))
        servers = section(read_json(project.servers), "mcpServers", dict)
        check_name_is_free(servers.get(SERVER_NAME), project.servers)
        _check_no_key(project.folder, project.key(), replace)

    def install(self, connection: Connection, consent: Consent) -> list[str]:
        return claude_code.install(self.project, connection, consent)


def _skills(folder: Path) -> list[Path]:
    return [one.path_in(folder) for one in skill.SKILLS]


def _check_writable(*files: Path) -> None:
    for file in files:
        nearest = next(folder for folder in file.resolve().parents if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            raise Invalid(
                f"{nearest} is no folder that you can write to. Mend it, or name another."
            )


def _check_no_key(folder: Path, key: str, replace: bool) -> None:
    """Refuses a folder that has a key. An invitee has none yet, so it is someone else's."""
    if key and not replace:
        raise Conflict(
            f"{folder} already holds a key, of another person or another service. Name another "
            "folder, or give --replace."
        )
