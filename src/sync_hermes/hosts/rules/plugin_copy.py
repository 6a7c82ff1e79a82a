"""The rules' plugin, as it lies in a home."""

import shutil
from contextlib import suppress
from pathlib import Path

from sync_hermes import __version__
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts import plugin
from sync_hermes.hosts.plugin.rules.places import PLUGIN_NAME, Places
from sync_hermes.hosts.plugin.rules.rulebook import Rulebook
from sync_hermes.hosts.plugin.rules.seal import digest_of
from sync_hermes.hosts.rules.rules_file import Values

# What it shares with the profile's plugin, which a home need not have.
_SHARED = ("audience", "briefing", "installation", "placement", "service", "thumbs")
_MANIFEST = f"""\
name: {PLUGIN_NAME}
version: {__version__}
description: Holds the agent to this home's rules.yaml.
"""


def plugin_files() -> dict[str, str]:
    source = Path(plugin.__file__).parent
    paths = [*(source / f"{name}.py" for name in _SHARED), *(source / "rules").rglob("*.py")]
    return {
        "__init__.py": "from .rules import register  # noqa: F401\n",
        "plugin.yaml": _MANIFEST,
        **{path.relative_to(source).as_posix(): path.read_text("utf-8") for path in sorted(paths)},
    }


def stale_files(places: Places) -> list[str]:
    """Those that are missing, altered, or another release's."""
    return [
        name for name, text in plugin_files().items() if read_text(places.plugin / name) != text
    ]


def rulebook_in(places: Places) -> Rulebook | None:
    try:
        return Rulebook.read(places)
    except (OSError, TypeError, ValueError):
        return None


def rulebook_for(places: Places, rules: Values) -> Rulebook:
    before = rulebook_in(places)
    was_sealed = places.seal.exists() or bool(before and before.was_sealed)
    return Rulebook(rules, digest_of(places.rules), was_sealed)


def write(places: Places, rules: Values) -> None:
    files = plugin_files()
    for name in stale_files(places):
        replace_file(places.plugin / name, files[name])
    replace_file(places.rulebook, rulebook_for(places, rules).text())


def remove(places: Places) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(places.plugin)
