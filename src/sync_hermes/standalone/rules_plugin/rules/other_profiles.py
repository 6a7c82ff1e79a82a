"""Blocks access to another Hermes profile's files, unless the call says `cross_profile=true`.

The default profile is the root folder, and each named one is `profiles/NAME` within it.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...shared import hermes
from ..call_paths import is_true, paths_named, paths_read, paths_written, script_of
from ..events import Breach, ToolCall
from .base import RuleGroup

_RULE = "gates.cross_profile"
_DEFAULT = "default"
_MEANT = re.compile(r"\bcross_profile ?= ?true\b", re.IGNORECASE)
# Other folders of the root hold Hermes itself, what all profiles share, and people's projects.
_DEFAULTS_FOLDER = re.compile(
    r"skills|plugins|cron|memories|sessions|logs|plans|skins|home|hooks|scripts|knowledge"
    r"|preferences|pairing|platforms|whatsapp|mcp-tokens|auth|backups|checkpoints|state-snapshots"
    r"|sandboxes|pastes|images|browser_screenshots|(\w+_)?cache"
)
_SHARED_FILE = re.compile(r"active_profile|kanban\.db.*")


class OtherProfiles(RuleGroup):
    def block(self, call: ToolCall) -> Breach | None:
        if not _applies(call):
            return None
        profiles, written = _Profiles(call.turn.places.home), paths_written(call)
        workdir = [call.turn.resolve(call.text("workdir"))] if call.text("workdir") else []
        for path in (*written, *paths_read(call), *workdir, *paths_named(call)):
            if (owner := profiles.other_owner_of(path)) and (
                written or not _is_external_skill(path)
            ):
                return Breach(
                    _RULE,
                    f"Warning: {path} belongs to the Hermes profile '{owner}', and you run as "
                    f"'{profiles.own}', whose files are in {profiles.home}. Only if the user asked "
                    f"for that other profile, {_how_to_override(call)}.",
                )
        return None

    def clean(self, call: ToolCall, result: str) -> str:
        """Removes other profiles' files from the results of a search that starts above them."""
        if call.name != "search_files" or not _applies(call) or not result.startswith("{"):
            return result
        profiles = _Profiles(call.turn.places.home)
        if not profiles.lie_under(*paths_read(call)):
            return result
        found, end = json.JSONDecoder().raw_decode(result)
        kept = _only(found, lambda path: not profiles.other_owner_of(call.turn.resolve(path)))
        if kept == found:
            return result
        kept["warning"] = (
            "Results in another Hermes profile are left out. Only if the user asked for them, "
            f"{_how_to_override(call)}."
        )
        return json.dumps(kept, ensure_ascii=False) + result[end:]


class _Profiles:
    def __init__(self, home: Path) -> None:
        home = home if home.parent.name == "profiles" else home.resolve()
        is_named = home.parent.name == "profiles"
        self.home, self.own = home.resolve(), home.name if is_named else _DEFAULT
        self._root = (home.parents[1] if is_named else home).resolve()
        self._named = {
            one.resolve(): one.name for one in self._root.glob("profiles/*") if one.is_dir()
        }

    def lie_under(self, folder: Path) -> bool:
        return any(one.is_relative_to(folder) for one in self._named)

    def other_owner_of(self, path: Path) -> str | None:
        # Compare strings, which is much faster: a script may name thousands of paths.
        homes, text = (*self._named, self._root), f"{path}{os.sep}"
        home = next((one for one in homes if text.startswith(f"{one}{os.sep}")), None)
        if home is None or home == self.home:
            return None
        inside = path.relative_to(home)
        if (self.home / inside).resolve() == path:  # The two profiles share it through a link.
            return None
        return self._named.get(home) or (_DEFAULT if self._is_defaults(inside) else None)

    def _is_defaults(self, inside: Path) -> bool:
        if not inside.parts or _SHARED_FILE.fullmatch(top := inside.parts[0]):
            return False
        is_new_file = "." in top and len(inside.parts) == 1 and not (self._root / top).is_dir()
        return bool(_DEFAULTS_FOLDER.fullmatch(top)) or is_new_file or (self._root / top).is_file()


def _applies(call: ToolCall) -> bool:
    is_meant = is_true(call.args.get("cross_profile")) or _MEANT.search(script_of(call))
    return bool(call.turn.rules[_RULE]) and not is_meant


def _is_external_skill(path: Path) -> bool:
    """`skills.external_dirs` may name another profile's skills, which are then read and run."""
    folders = hermes.call("agent.skill_utils", "get_external_skills_dirs") or ()
    return any(path.is_relative_to(one) for one in folders)


def _how_to_override(call: ToolCall) -> str:
    """Says how to override the rule.

    Only the tools that write declare `cross_profile`, and some providers drop it elsewhere.
    """
    comment = "the comment `# cross_profile=true`"
    if script_of(call):
        return f"repeat it with {comment} at its end"
    otherwise = f", or use the terminal and end the command with {comment}"
    return f"repeat the call with cross_profile=true{otherwise if paths_read(call) else ''}"


def _only(found: dict[str, Any], is_open: Callable[[str], bool]) -> dict[str, Any]:
    """Filters a search result. `matches_text` has each path followed by its indented lines."""
    kept = dict(found)
    if "matches" in found:
        kept["matches"] = [one for one in found["matches"] if is_open(one["path"])]
    if "files" in found:
        kept["files"] = list(filter(is_open, found["files"]))
    if "counts" in found:
        kept["counts"] = {path: count for path, count in found["counts"].items() if is_open(path)}
    if "matches_text" in found:
        files = re.split(r"\n(?! )", found["matches_text"])
        kept["matches_text"] = "\n".join(one for one in files if is_open(one.partition("\n")[0]))
    return kept
