"""Checks the install in a Claude Code project."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import SyncError, Unavailable
from sync_hermes.hosts.claude_code.project import (
    Project,
    our_hooks,
    read_json,
    repository_of,
    section,
)
from sync_hermes.hosts.connection import SERVER_NAME, Connection, service_of
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.hosts.doctor.host import Answer, check_skill, how_to_reinstall
from sync_hermes.hosts.host_commands import run_host
from sync_hermes.standalone.shared.conversation import Conversation

_OLDEST = (2, 1, 139)  # The first Claude Code version that passes a hook its `args`.


class InClaudeCode:
    signs_calls = False

    def __init__(self, project: Project, start: Path | None = None) -> None:
        self._project = project
        self._start = start or project.folder  # Where `claude` would be run.

    def check(self) -> Iterator[Finding]:
        project, url = self._project, self._url()
        reinstall = how_to_reinstall("claude-code install --project", project.folder, url)
        yield self._check_server(reinstall)
        if project.key_in_settings():
            fault = f"The key is in {project.settings}, whose `env` every Bash command gets."
            yield warning("key file", fault, reinstall)
        elif project.key():
            yield passed("key file", str(project.key_file))
        else:
            yield failed("key file", f"{project.key_file} has no key.", reinstall)
        if "headersHelper" in self._server() and _is_untrusted(project):
            fix = f"Run `claude` in {project.folder}, and trust the folder."
            yield warning(
                "trust", "Until you trust the folder, Claude Code has no Sync tools.", fix
            )
        yield check_skill(project.skills, reinstall)
        yield _check_hook(read_json(project.settings), url, reinstall)
        if self._start != project.folder and repository_of(project.folder) != project.folder:
            yield failed(
                "subfolder",
                f"Started here, Claude Code runs no hook of {project.folder}, which is not the "
                "root of a git repository.",
                how_to_reinstall("claude-code install --project", self._start, url),
            )
        if shutil.which("claude") is None:
            yield warning("claude", "It is not on the PATH.", "`doctor --live` needs it there.")
        elif (version := _version(project)) and version < _OLDEST:
            yield failed(
                "claude",
                "It is older than 2.1.139, and would run the hook without its arguments.",
                "Run `claude update`.",
            )

    def connection(self) -> Connection | None:
        url, key = self._url(), self._project.key()
        return Connection(url, key) if url and key else None

    def ask(self, question: str) -> Answer:
        session = str(uuid.uuid4())
        arguments = ["-p", question, "--session-id", session, "--max-turns", "6"]
        done = run_host("claude", arguments, self._project.folder, {})
        conversation = Conversation(self._project.conversations, session)
        return Answer(done.stdout.strip(), conversation.read_id)

    def _check_server(self, reinstall: str) -> Finding:
        name, project, server = "MCP server", self._project, self._server()
        if not (url := service_of(server)):
            return failed(name, f"{project.servers} has no server `sync` of ours.", reinstall)
        if server.get("headersHelper") == project.headers_helper:
            has_key = server["url"] in read_json(project.key_file).values()
        else:
            has_key = bool(server.get("headers") and project.key_in_settings())
        return passed(name, url) if has_key else failed(name, "It is sent no key.", reinstall)

    def _server(self) -> dict[str, Any]:
        server = section(read_json(self._project.servers), "mcpServers", dict).get(SERVER_NAME)
        return server if isinstance(server, dict) else {}

    def _url(self) -> str | None:
        return service_of(self._server())


def _is_untrusted(project: Project) -> bool:
    """Claude Code runs a project's `headersHelper` only once the user has trusted that folder."""
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    folder = project.folder.resolve()
    try:
        known = section(read_json(state), "projects", dict)
        entry = section(known, (repository_of(folder) or folder).as_posix(), dict)
    except (SyncError, OSError):
        return False
    return state.exists() and not entry.get("hasTrustDialogAccepted")


def _version(project: Project) -> tuple[int, ...] | None:
    try:
        said = run_host("claude", ["--version"], project.folder, {}, seconds=20).stdout
    except (Unavailable, OSError):
        return None
    found = re.search(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", said)
    return tuple(map(int, found.groups())) if found else None


def _check_hook(settings: dict[str, Any], url: str | None, reinstall: str) -> Finding:
    hooks = our_hooks(settings, "UserPromptSubmit")
    if not hooks:
        return failed("hook", "There is no prompt hook of ours.", reinstall)
    if settings.get("disableAllHooks"):
        return failed("hook", "All hooks are switched off.", "Remove `disableAllHooks`.")
    if not shutil.which(str(hooks[0].get("command"))):
        return failed("hook", "The Python that it runs is gone.", reinstall)
    if url not in hooks[0].get("args", ()):
        return failed("hook", "It calls another service than the MCP server does.", reinstall)
    return passed("hook", "on each prompt")
