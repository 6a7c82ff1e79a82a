"""Installs and uninstalls the skills, the hooks, the MCP server and the key."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts import skill
from sync_hermes.hosts.claude_code.project import (
    HOOK_MODULE,
    KEY_FILE,
    SENDING_FLAGS,
    Project,
    consent_in,
    our_hooks,
    read_json,
    section,
)
from sync_hermes.hosts.connection import (
    SERVER_NAME,
    Connection,
    check_name_is_free,
    service_of,
)
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.standalone.shared.installation import KEY_NAME

_HOOKS = {
    "UserPromptSubmit": None,
    "SessionStart": "compact",
    "PostToolUse": "mcp__sync__sync_submit_feedback",
}
_ALLOWED = tuple(
    f"mcp__sync__sync_{name}" for name in ("get_profile", "get_recent_decisions", "submit_feedback")
)
_DENIED = f"Read(//**/{KEY_FILE})"  # From the root, since a session may start anywhere.


def install(project: Project, connection: Connection, consent: Consent = UNSAID) -> list[str]:
    sends = consent.or_else(consent_given(project, connection.url)).send_messages
    servers, settings = read_json(project.servers), read_json(project.settings)
    check_name_is_free(section(servers, "mcpServers", dict).get(SERVER_NAME), project.servers)
    servers["mcpServers"][SERVER_NAME] = {
        "type": "http",
        "url": connection.mcp_url,
        "headersHelper": project.headers_helper,
    }
    _take_out(settings)
    section(settings, "enabledMcpjsonServers", list).append(SERVER_NAME)
    section(section(settings, "permissions", dict), "allow", list).extend(_ALLOWED)
    section(settings["permissions"], "deny", list).append(_DENIED)
    # With -P, a `sync_hermes` folder in the project is not taken for the package.
    arguments = ["-P", "-m", HOOK_MODULE, "${CLAUDE_PROJECT_DIR}", connection.url]
    arguments += [] if sends is None else [SENDING_FLAGS[sends]]
    hook = {"type": "command", "command": sys.executable, "args": arguments, "timeout": 15}
    for event, matcher in _HOOKS.items():
        group = {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}
        section(section(settings, "hooks", dict), event, list).append(group)

    _keep_out_of_git(project)
    # The helper looks for the URL in this line, so that no other server is given the key.
    headers = {"Authorization": f"Bearer {connection.key}", "Sync-Url": connection.mcp_url}
    replace_file(project.key_file, json.dumps(headers, ensure_ascii=False) + "\n", secret=True)
    _write(project.settings, settings, secret=True)
    _write(project.servers, servers)
    return skill.install(project.skills)


def uninstall(project: Project) -> list[str]:
    servers, settings = read_json(project.servers), read_json(project.settings)
    if service_of(section(servers, "mcpServers", dict).get(SERVER_NAME)):
        del servers["mcpServers"][SERVER_NAME]
        _drop_if_empty(servers, "mcpServers")
        _write(project.servers, servers)
    _take_out(settings)
    _write(project.settings, settings, secret=True)
    project.key_file.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(project.conversations)
    return skill.uninstall(project.skills)


def consent_given(project: Project, url: str) -> Consent:
    """Returns the consent given at the last install, if that was for the same service."""
    hooks = our_hooks(read_json(project.settings), "UserPromptSubmit")
    arguments = section(hooks[0], "args", list) if hooks else []
    return consent_in(arguments) if url in arguments else UNSAID


def _take_out(settings: dict[str, Any]) -> None:
    section(settings, "env", dict).pop(KEY_NAME, None)
    _remove(settings, "enabledMcpjsonServers", [SERVER_NAME])
    _remove(section(settings, "permissions", dict), "allow", list(_ALLOWED))
    _remove(settings["permissions"], "deny", [_DENIED])
    for event in _HOOKS:
        ours = our_hooks(settings, event)
        groups = [group for group in settings["hooks"][event] if isinstance(group, dict)]
        for group in groups:
            _remove(group, "hooks", ours)
        _remove(settings["hooks"], event, [group for group in groups if "hooks" not in group])
    for name in ("env", "permissions", "hooks"):
        _drop_if_empty(settings, name)


def _remove(parent: dict[str, Any], name: str, unwanted: list[Any]) -> None:
    parent[name] = [item for item in section(parent, name, list) if item not in unwanted]
    _drop_if_empty(parent, name)


def _drop_if_empty(parent: dict[str, Any], name: str) -> None:
    if not parent[name]:
        del parent[name]


def _keep_out_of_git(project: Project) -> None:
    """Adds our private files to .gitignore. Claude Code does so only for settings it created."""
    path = project.settings.with_name(".gitignore")
    lines = read_text(path).splitlines()
    private = (project.settings.name, project.key_file.name, f"{project.conversations.name}/")
    if missing := [name for name in private if name not in lines]:
        replace_file(path, "\n".join([*lines, *missing]) + "\n")


def _write(path: Path, content: dict[str, Any], secret: bool = False) -> None:
    if content:
        replace_file(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n", secret=secret)
    else:
        path.unlink(missing_ok=True)
