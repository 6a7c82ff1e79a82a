"""Installs and uninstalls the skills, the plugin, the MCP server and the key."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts import skill
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.hosts.hermes.config import DISCOVERY, Config
from sync_hermes.hosts.hermes.env_file import with_variable
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.plugin_files import SOURCE, files_of, write_plugin
from sync_hermes.standalone.shared.installation import KEY_NAME, SETTINGS_FILE

_DISCOVERY_BEFORE = "discovery_timeout_before"


def install(
    home: Home,
    connection: Connection,
    owners: Sequence[str] | None,
    orchestrator: str | None = None,
    keep_skills: Callable[[str], list[str]] = lambda reason: [],
    consent: Consent = UNSAID,
) -> list[str]:
    """Installs, and returns remarks for the user.

    None for `owners` or `orchestrator` keeps the last install's value. "" removes the orchestrator.
    """
    if (home.folder / ORCHESTRATOR_MARKER).exists():
        raise Conflict(
            f"{home.folder} is an orchestrator's home. Name your own agent's with --home."
        )
    elsewhere = starts_without_sync(home)
    consent = consent.or_else(consent_given(home, connection.url))
    settings = {name: it for name, it in _settings(home).items() if name not in Consent._fields}
    settings |= consent.said()
    if orchestrator is not None:
        settings["orchestrator"] = orchestrator
    elif (
        settings.get("url") != connection.url
    ):  # The orchestrator belongs to another service, and must not get this key.
        settings.pop("orchestrator", None)
    if owners is not None:
        settings["owners"] = [_checked_owner(owner) for owner in owners]
    config, env = Config(home.config), read_text(home.env)
    settings = {"owners": [], _DISCOVERY_BEFORE: config.settings.get(DISCOVERY), **settings}
    config.add(connection.mcp_url)
    config.set_orchestrator(settings.get("orchestrator"))

    # Everything has been validated. The config is written last, since it switches the rest on.
    replace_file(home.env, with_variable(env, KEY_NAME, connection.key), secret=True)
    write_plugin(home.plugin, plugin_files())
    settings["url"] = connection.url
    replace_file(home.plugin / SETTINGS_FILE, json.dumps(settings, indent=2, sort_keys=True) + "\n")
    # Save the existing skills as versions before ours replace them.
    has_ours = any(one.path_in(home.skills).exists() for one in skill.SKILLS)
    remarks = keep_skills("Found by `hermes install`.") if has_ours else []
    remarks += skill.install(home.skills)
    remarks += keep_skills("As `hermes install` left it.")
    config.save()
    if elsewhere:
        remarks.append(
            f"Hermes starts in {elsewhere.folder}. Install there too, to have Sync in it."
        )
    return list(dict.fromkeys(remarks))


def uninstall(home: Home) -> list[str]:
    config, env = Config(home.config), read_text(home.env)
    if config.settings:
        config.remove(_settings(home).get(_DISCOVERY_BEFORE))
        config.save()
    if (without_key := with_variable(env, KEY_NAME, None)) != env:
        replace_file(home.env, without_key, secret=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(home.plugin)
    return skill.uninstall(home.skills)


def starts_without_sync(home: Home) -> Home | None:
    """Returns the active profile, if it is not this home and lacks our plugin."""
    active = home.active()
    return active if active != home and not active.plugin.exists() else None


def consent_given(home: Home, url: str) -> Consent:
    """Returns the consent given at the last install, if that was for the same service."""
    settings = _settings(home)
    return Consent.of(settings) if settings.get("url") == url else UNSAID


def plugin_files() -> dict[str, str]:
    return files_of("plugin", (SOURCE / "plugin" / "plugin.yaml").read_text("utf-8"))


def _settings(home: Home) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(home.plugin / SETTINGS_FILE)))
    except (TypeError, ValueError):
        return {}


def _checked_owner(owner: str) -> str:
    platform, colon, sender = owner.strip().partition(":")
    if not re.fullmatch(r"[A-Za-z][\w-]*", platform) or (colon and not sender):
        raise Invalid("Write an owner as PLATFORM:USER_ID, such as telegram:123456789.")
    return platform.lower() + colon + sender
