"""Sets up, and takes out, the skill, the plugin, the MCP server and the key."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts import plugin, skill
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.config import DISCOVERY, Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.plugin.installation import KEY_NAME, SETTINGS_FILE

_KEY_LINE = re.compile(rf"^[ \t]*(?:export[ \t]+)?{KEY_NAME}[ \t]*=.*\n?", re.MULTILINE)
_DISCOVERY_BEFORE = "discovery_timeout_before"


def install(
    home: Home,
    connection: Connection,
    owners: Sequence[str] | None,
    orchestrator: str | None = None,
    keep_skills: Callable[[str], list[str]] = lambda reason: [],
) -> list[str]:
    """Gives remarks for the user. None keeps the last install's, and "" is no orchestrator."""
    if (home.folder / ORCHESTRATOR_MARKER).exists():
        raise Conflict(
            f"{home.folder} is an orchestrator's home. Name your own agent's with --home."
        )
    settings = _settings(home)
    if orchestrator is not None:
        settings["orchestrator"] = orchestrator
    elif (
        settings.get("url") != connection.url
    ):  # It is another service's, and must not get this key.
        settings.pop("orchestrator", None)
    if owners is not None:
        settings["owners"] = [_checked_owner(owner) for owner in owners]
    config, env = Config(home.config), read_text(home.env)
    settings = {"owners": [], _DISCOVERY_BEFORE: config.settings.get(DISCOVERY), **settings}
    config.add(connection.mcp_url)
    config.set_orchestrator(settings.get("orchestrator"))

    # All is read and checked by now. The config goes last, since it switches the rest on.
    replace_file(home.env, _with_key(env, connection.key), secret=True)
    for name, text in plugin_files().items():
        replace_file(home.plugin / name, text)
    settings["url"] = connection.url
    replace_file(home.plugin / SETTINGS_FILE, json.dumps(settings, indent=2, sort_keys=True) + "\n")
    # What is there becomes a version before ours replace it.
    has_ours = any(one.path_in(home.skills).exists() for one in skill.SKILLS)
    remarks = keep_skills("Found by `hermes install`.") if has_ours else []
    remarks += skill.install(home.skills)
    remarks += keep_skills("As `hermes install` left it.")
    config.save()
    return list(dict.fromkeys(remarks))


def uninstall(home: Home) -> list[str]:
    config, env = Config(home.config), read_text(home.env)
    if config.settings:
        config.remove(_settings(home).get(_DISCOVERY_BEFORE))
        config.save()
    if _KEY_LINE.search(env):
        replace_file(home.env, _KEY_LINE.sub("", env), secret=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(home.plugin)
    return skill.uninstall(home.skills)


def plugin_files() -> dict[str, str]:
    source = Path(plugin.__file__).parent
    code = set(source.rglob("*.py")) - set((source / "rules").rglob("*.py"))  # A plugin apart.
    files = sorted([*code, source / "plugin.yaml"])
    return {file.relative_to(source).as_posix(): file.read_text(encoding="utf-8") for file in files}


def _settings(home: Home) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(home.plugin / SETTINGS_FILE)))
    except (TypeError, ValueError):
        return {}


def _with_key(env: str, key: str) -> str:
    line = f"{KEY_NAME}={key}" + ("\r\n" if "\r\n" in env else "\n")
    if _KEY_LINE.search(env):
        return _KEY_LINE.sub(line, env)
    return env + ("\n" if env and not env.endswith("\n") else "") + line


def _checked_owner(owner: str) -> str:
    platform, colon, sender = owner.strip().partition(":")
    if not re.fullmatch(r"[A-Za-z][\w-]*", platform) or (colon and not sender):
        raise Invalid("Write an owner as PLATFORM:USER_ID, such as telegram:123456789.")
    return platform.lower() + colon + sender
