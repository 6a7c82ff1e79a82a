"""The links inside a Claude Code project."""

import re
import shutil
import uuid
from collections.abc import Iterator
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.hosts.claude_code.install import our_hooks
from sync_hermes.hosts.claude_code.project import Project, read_json, section
from sync_hermes.hosts.connection import SERVER_NAME, Connection, service_of
from sync_hermes.hosts.doctor.asking import run_host
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.hosts.doctor.host import Answer, check_skill, how_to_reinstall
from sync_hermes.hosts.plugin.conversation import Conversation

_OLDEST = (2, 1, 139)  # The first that gives a hook its `args`.


class InClaudeCode:
    def __init__(self, project: Project) -> None:
        self._project = project

    def check(self) -> Iterator[Finding]:
        project, url = self._project, self._url()
        reinstall = how_to_reinstall("claude-code install --project", project.folder, url)
        if url:
            yield passed("MCP server", url)
        else:
            yield failed(
                "MCP server", f"{project.servers} has no server `sync` of ours.", reinstall
            )
        if project.key():
            yield passed("key file", str(project.settings))
        else:
            yield failed("key file", f"{project.settings} has no SYNC_API_KEY.", reinstall)
        yield check_skill(project.skills, reinstall)
        yield _check_hook(read_json(project.settings), url, reinstall)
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

    def _url(self) -> str | None:
        servers = section(read_json(self._project.servers), "mcpServers", dict)
        return service_of(servers.get(SERVER_NAME))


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
