"""Edits Hermes's `config.yaml`, and leaves the rest of it as its owner wrote it."""

from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.text import shorten
from sync_hermes.hosts.connection import SERVER_NAME, check_name_is_free, service_of
from sync_hermes.hosts.hermes.home import PLUGIN_NAME
from sync_hermes.hosts.hermes.yaml_style import rewritten, styled_like
from sync_hermes.standalone.shared import signing
from sync_hermes.standalone.shared.audience import AT_THE_KEYBOARD
from sync_hermes.standalone.shared.secrets.redaction import without_keys

AUTHORIZATION = "Bearer ${SYNC_API_KEY}"
DISCOVERY = "mcp_discovery_timeout"
DISCOVERY_SECONDS = 30  # Hermes's own 1.5 s drops a server that is slow to answer, silently.

_AGENTS = "a2a_agents"
_A2A_AUTH = {"type": "bearer", "token": "${SYNC_API_KEY}"}


class Config:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._original = read_text(path)
        self._text = self._original.replace("\r\n", "\n")
        try:
            loaded = styled_like(self._text).load(self._text)
        except (YAMLError, RecursionError) as error:
            raise self._unusable(f"is not valid YAML ({shorten(str(error), 200)})") from None
        if not isinstance(loaded, dict | None):
            raise self._unusable("should hold settings as `name: value`")
        self.settings: dict[str, Any] = CommentedMap() if loaded is None else loaded

    @property
    def server(self) -> Any:
        return self._peek(self.settings, "mcp_servers", dict).get(SERVER_NAME)

    @property
    def plugin_enabled(self) -> bool:
        return self.enables(PLUGIN_NAME)

    @property
    def has_orchestrator(self) -> bool:
        entry = self._peek(self.settings, _AGENTS, dict).get(SERVER_NAME)
        return isinstance(entry, dict) and entry.get("auth") == _A2A_AUTH

    @property
    def gateway_has_a2a(self) -> bool:
        """Whether Hermes's A2A client, which is off by default, is on for a gateway platform."""
        platforms = self._peek(self.settings, "platform_toolsets", dict).items()
        return any(name not in AT_THE_KEYBOARD and "a2a" in str(sets) for name, sets in platforms)

    def enables(self, plugin: str) -> bool:
        return self._lists(plugin, "enabled") and not self._lists(plugin, "disabled")

    def enable(self, plugin: str) -> None:
        self._unlist(plugin, "disabled")
        if not self._lists(plugin, "enabled"):
            plugins = self._section(self.settings, "plugins", dict)
            self._section(plugins, "enabled", list).append(plugin)

    def disable(self, plugin: str) -> bool:
        """Disables the plugin, and returns whether it was enabled."""
        if listed := self._unlist(plugin, "enabled"):
            _drop_if_empty(self.settings["plugins"], "enabled")
            _drop_if_empty(self.settings, "plugins")
        return listed

    def set(self, path: Sequence[str], value: object) -> None:
        section = self.settings
        for name in path[:-1]:
            section = self._section(section, name, dict)
        if section.get(path[-1]) != value:
            section[path[-1]] = value

    def add(self, mcp_url: str) -> None:
        check_name_is_free(self.server, self._path)
        server = self._section(self._section(self.settings, "mcp_servers", dict), SERVER_NAME, dict)
        server["url"] = mcp_url
        server.pop("enabled", None)
        headers = self._section(server, "headers", dict)
        headers.update({"Authorization": AUTHORIZATION, signing.HEADER: signing.REQUIRED})
        seconds = self.settings.get(DISCOVERY)
        if not isinstance(seconds, int | float) or seconds < DISCOVERY_SECONDS:
            self.settings[DISCOVERY] = DISCOVERY_SECONDS
        self.enable(PLUGIN_NAME)

    def set_orchestrator(self, url: str | None) -> None:
        """Configures the A2A client of newer Hermes releases. Hermes 0.19 ignores the entry.

        That client's calls cannot be signed, so without the plugin anyone on a gateway could use
        the key. If a gateway has the client on, the entry is left out, and only the plugin's tool
        works.
        """
        url = None if self.gateway_has_a2a else url
        entry = self._peek(self.settings, _AGENTS, dict).get(SERVER_NAME)
        is_ours = self.has_orchestrator
        if url and entry is not None and not is_ours:
            raise self._unusable(f"has another agent named '{SERVER_NAME}' in `{_AGENTS}`")
        if url:
            entry = self._section(self._section(self.settings, _AGENTS, dict), SERVER_NAME, dict)
            entry["url"] = url
            entry.setdefault("auth", dict(_A2A_AUTH))
            entry.setdefault("timeout", 120)
        elif is_ours:
            del self.settings[_AGENTS][SERVER_NAME]
            _drop_if_empty(self.settings, _AGENTS)

    def remove(self, discovery_before: float | None) -> None:
        self.set_orchestrator(None)
        if service_of(self.server):
            del self.settings["mcp_servers"][SERVER_NAME]
            _drop_if_empty(self.settings, "mcp_servers")
        if self.disable(PLUGIN_NAME) and self.settings.get(DISCOVERY) == DISCOVERY_SECONDS:
            self.settings[DISCOVERY] = discovery_before
            _drop_if_empty(self.settings, DISCOVERY)

    def diff(self) -> str:
        """Shows what `save` would change. There are no context lines, since they may hold a key."""
        old, new = self._text.splitlines(), rewritten(self._text, self.settings).splitlines()
        lines = unified_diff(old, new, self._path.name, self._path.name, n=0, lineterm="")
        return "".join(f"{without_keys(line)}\n" for line in lines)

    def save(self) -> None:
        text = rewritten(self._text, self.settings)
        if text != self._text:
            replace_file(
                self._path, text.replace("\n", "\r\n" if "\r\n" in self._original else "\n")
            )

    def _lists(self, plugin: str, name: str) -> bool:
        return plugin in self._peek(self._peek(self.settings, "plugins", dict), name, list)

    def _unlist(self, plugin: str, name: str) -> bool:
        if listed := self._lists(plugin, name):
            self.settings["plugins"][name].remove(plugin)
        return listed

    def _peek(self, parent: dict[str, Any], name: str, kind: type) -> Any:
        value = parent.get(name)
        if value is not None and not isinstance(value, kind):
            raise self._unusable(f"has a `{name}` that is no {'list' if kind is list else 'map'}")
        return value or kind()

    def _section(self, parent: dict[str, Any], name: str, kind: type) -> Any:
        if not self._peek(parent, name, kind):  # Replace an empty `{}`, which stays on one line.
            parent[name] = kind()
        return parent[name]

    def _unusable(self, fault: str) -> Invalid:
        return Invalid(f"{self._path} {fault}. Nothing was changed. Mend it, and run this again.")


def _drop_if_empty(parent: dict[str, Any], name: str) -> None:
    if parent[name] in (None, {}, []):
        del parent[name]
