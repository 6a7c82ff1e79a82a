"""Where things are in a Claude Code project, and its JSON files."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid, SyncError
from sync_hermes.core.files import read_text
from sync_hermes.hosts.consent import Consent
from sync_hermes.standalone.shared.installation import KEY_NAME

HOOK_MODULE = "sync_hermes.hosts.claude_code.hook"
SENDING_FLAGS = {True: "--send-messages", False: "--no-send-messages"}  # Arguments of the hook.
KEY_FILE = ".claude/sync-key.json"

# Claude Code runs this in the folder where it was started, which may be a subfolder or a worktree.
# It prints the nearest key file that is for this server. It names no path of this machine, so that
# `.mcp.json` can be committed.
_FIND_HEADERS = (
    'for start in . "$(git rev-parse --git-common-dir 2>/dev/null)"; do (cd "$start" && '
    f'until grep -sF "\\"$CLAUDE_CODE_MCP_SERVER_URL\\"" {KEY_FILE}; '
    "do [ . -ef .. ] && exit 1; cd .. || exit; done) && break; done"
)


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def around(cls, start: Path, url: str | None = None) -> "Project":
        """Returns the nearest project that is set up (for `url`, if given), or else `start`."""
        for folder in (start, *start.parents, *_above_worktree(start)):
            with suppress(SyncError, OSError):
                hooks = our_hooks(read_json(cls(folder).settings), "UserPromptSubmit")
                if hooks and (url is None or url in section(hooks[0], "args", list)):
                    return cls(folder)
        return cls(start)

    @property
    def servers(self) -> Path:
        return self.folder / ".mcp.json"

    @property
    def settings(self) -> Path:
        """The personal settings, which are not committed."""
        return self.folder / ".claude" / "settings.local.json"

    @property
    def skills(self) -> Path:
        return self.folder / ".claude" / "skills"

    @property
    def conversations(self) -> Path:
        return self.folder / ".claude" / "sync-conversations"

    @property
    def key_file(self) -> Path:
        """The MCP server's headers, as one line of JSON."""
        return self.folder / KEY_FILE

    @property
    def headers_helper(self) -> str:
        """The command from which Claude Code takes those headers."""
        return f'type "{self.key_file}"' if os.name == "nt" else _FIND_HEADERS

    def key(self) -> str:
        header = str(read_json(self.key_file).get("Authorization", ""))
        return header.removeprefix("Bearer ") or self.key_in_settings()

    def key_in_settings(self) -> str:
        """Returns a key that an older install left in `env`, which every command can read."""
        return str(section(read_json(self.settings), "env", dict).get(KEY_NAME, ""))


def our_hooks(settings: dict[str, Any], event: str) -> list[dict[str, Any]]:
    groups = section(section(settings, "hooks", dict), event, list)
    listed = [section(group, "hooks", list) for group in groups if isinstance(group, dict)]
    return [hook for hooks in listed for hook in hooks if HOOK_MODULE in json.dumps(hook)]


def consent_in(hook_arguments: Collection[object]) -> Consent:
    said = (answer for answer, flag in SENDING_FLAGS.items() if flag in hook_arguments)
    return Consent(send_messages=next(said, None))


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid JSON ({error}). Mend it, and try again.") from None
    if not isinstance(content, dict):
        raise Invalid(f"{path} should hold a JSON object. Mend it, and try again.")
    return content


def section(parent: dict[str, Any], name: str, kind: type) -> Any:
    """Returns the list or object of that name, and adds it if it is missing."""
    if parent.get(name) is None:
        parent[name] = kind()
    if not isinstance(parent[name], kind):
        raise Invalid(f"`{name}` in Claude Code's settings has the wrong type. Mend it first.")
    return parent[name]


def repository_of(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)


def _above_worktree(start: Path) -> list[Path]:
    """In a git worktree, returns folders that may be the main checkout, whose settings apply."""
    with suppress(SyncError, OSError):
        if (root := repository_of(start)) and (root / ".git").is_file():
            named = read_text(root / ".git").removeprefix("gitdir:").strip()
            return list((root / named).resolve().parents)
    return []
