"""One interface over Hermes and Claude Code, for `setup`."""

import shutil
from pathlib import Path
from typing import Protocol

from sync_hermes.core.errors import Conflict
from sync_hermes.hosts.claude_code import install as in_claude_code
from sync_hermes.hosts.claude_code.project import Project, read_json, section
from sync_hermes.hosts.connection import SERVER_NAME, Connection, check_name_is_free
from sync_hermes.hosts.consent import Consent
from sync_hermes.hosts.doctor.host import Host
from sync_hermes.hosts.doctor.in_claude_code import InClaudeCode
from sync_hermes.hosts.doctor.in_hermes import InHermes
from sync_hermes.hosts.hermes import install as in_hermes
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.standalone.shared.installation import key_in
from sync_hermes.surfaces.cli.my_agent.hosts import set_up_claude_code, set_up_hermes
from sync_hermes.surfaces.cli.start.setup.flags import AgentKind

# The names of the doctor's checks that cover what an installer writes.
_INSTALLED = ("MCP server", "key file", "skill", "plugin", "hook", "A2A client")


class Agent(Protocol):
    kind: AgentKind
    name: str
    folder: Path

    def host(self) -> Host: ...

    def key(self) -> str: ...

    def check(self, url: str) -> None:
        """Raises the errors that `install` would raise, without writing anything."""

    def consent_given(self, url: str) -> Consent: ...

    def install(self, connection: Connection, consent: Consent) -> list[str]: ...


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

    def consent_given(self, url: str) -> Consent:
        return in_hermes.consent_given(self._home, url)

    def install(self, connection: Connection, consent: Consent) -> list[str]:
        return set_up_hermes(self._home, connection, consent=consent)[1]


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

    def consent_given(self, url: str) -> Consent:
        return in_claude_code.consent_given(self._project, url)

    def install(self, connection: Connection, consent: Consent) -> list[str]:
        return set_up_claude_code(self._project, connection, consent)[1]


def agent_of(kind: AgentKind, folder: Path | None) -> Agent | None:
    if kind == "none":
        return None
    return Hermes(folder) if kind == "hermes" else ClaudeCode(folder)


def found() -> list[AgentKind]:
    signs: dict[AgentKind, object] = {
        "hermes": Home.of_environment().folder.is_dir() or shutil.which("hermes"),
        "claude-code": (Path.home() / ".claude").is_dir() or shutil.which("claude"),
    }
    return [kind for kind, sign in signs.items() if sign]


def is_installed(agent: Agent, connection: Connection, consent: Consent) -> bool:
    """Whether the agent is fully installed with this connection and consent."""
    host = agent.host()
    checks = (one for one in host.check() if one.name in _INSTALLED)
    is_same = host.connection() == connection and agent.consent_given(connection.url) == consent
    return is_same and all(one.status == "ok" for one in checks)
