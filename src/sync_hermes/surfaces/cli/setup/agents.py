"""Hermes and Claude Code, as far as `setup` treats them alike."""

import shutil
from pathlib import Path
from typing import Protocol

from sync_hermes.core.errors import Conflict
from sync_hermes.hosts.claude_code.project import Project, read_json, section
from sync_hermes.hosts.connection import SERVER_NAME, Connection, check_name_is_free
from sync_hermes.hosts.doctor.host import Host
from sync_hermes.hosts.doctor.in_claude_code import InClaudeCode
from sync_hermes.hosts.doctor.in_hermes import InHermes
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.plugin.installation import key_in
from sync_hermes.surfaces.cli.hosts import put_in_claude_code, put_in_hermes
from sync_hermes.surfaces.cli.setup.flags import AgentKind

# The doctor's checks of what an installer writes.
_INSTALLED = ("MCP server", "key file", "skill", "plugin", "hook")


class Agent(Protocol):
    kind: AgentKind
    name: str
    folder: Path

    def host(self) -> Host: ...

    def key(self) -> str: ...

    def check(self, url: str) -> None:
        """Raises what `install` would refuse, and writes nothing."""

    def install(self, connection: Connection) -> list[str]: ...


class Hermes:
    kind: AgentKind = "hermes"
    name = "Hermes"

    def __init__(self, folder: Path | None) -> None:
        self.folder = Home.at(folder).folder.absolute()
        self._home = Home(self.folder)

    def host(self) -> Host:
        return InHermes(self._home)

    def key(self) -> str:
        return key_in(self.folder)

    def check(self, url: str) -> None:
        if (self.folder / ORCHESTRATOR_MARKER).exists():
            raise Conflict(f"{self.folder} is an orchestrator's home. Name your own with --home.")
        Config(self._home.config).add(Connection(url, "").mcp_url)

    def install(self, connection: Connection) -> list[str]:
        return put_in_hermes(self._home, connection)[1]


class ClaudeCode:
    kind: AgentKind = "claude-code"
    name = "Claude Code"

    def __init__(self, folder: Path | None) -> None:
        self.folder = (folder or Path()).expanduser().absolute()
        self._project = Project(self.folder)

    def host(self) -> Host:
        return InClaudeCode(self._project)

    def key(self) -> str:
        return self._project.key()

    def check(self, url: str) -> None:
        servers = section(read_json(self._project.servers), "mcpServers", dict)
        check_name_is_free(servers.get(SERVER_NAME), self._project.servers)
        read_json(self._project.settings)

    def install(self, connection: Connection) -> list[str]:
        return put_in_claude_code(self._project, connection)[1]


def agent_of(kind: AgentKind, folder: Path | None) -> Agent | None:
    if kind == "none":
        return None
    return Hermes(folder) if kind == "hermes" else ClaudeCode(folder)


def found() -> list[AgentKind]:
    signs: dict[AgentKind, object] = {
        "hermes": Home.at(None).folder.is_dir() or shutil.which("hermes"),
        "claude-code": (Path.home() / ".claude").is_dir() or shutil.which("claude"),
    }
    return [kind for kind, sign in signs.items() if sign]


def has(agent: Agent, connection: Connection) -> bool:
    """Whether installing would mend nothing."""
    host = agent.host()
    checks = (one for one in host.check() if one.name in _INSTALLED)
    return host.connection() == connection and all(one.status == "ok" for one in checks)
