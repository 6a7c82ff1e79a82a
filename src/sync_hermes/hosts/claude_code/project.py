"""Where things are in a Claude Code project, and its JSON files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.hosts.plugin.installation import KEY_NAME

HOOK_MODULE = "sync_hermes.hosts.claude_code.hook"


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def servers(self) -> Path:
        return self.folder / ".mcp.json"

    @property
    def settings(self) -> Path:
        """The personal ones, which are not committed. They hold the key."""
        return self.folder / ".claude" / "settings.local.json"

    @property
    def skills(self) -> Path:
        return self.folder / ".claude" / "skills"

    @property
    def conversations(self) -> Path:
        return self.folder / ".claude" / "sync-conversations"

    def key(self) -> str:
        return str(section(read_json(self.settings), "env", dict).get(KEY_NAME, ""))


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid JSON ({error}). Mend it, and try again.") from None
    if not isinstance(content, dict):
        raise Invalid(f"{path} should hold a JSON object. Mend it, and try again.")
    return content


def section(parent: dict[str, Any], name: str, kind: type) -> Any:
    """The list or object of that name, added where it is missing."""
    if parent.get(name) is None:
        parent[name] = kind()
    if not isinstance(parent[name], kind):
        raise Invalid(f"`{name}` in Claude Code's settings has the wrong type. Mend it first.")
    return parent[name]
