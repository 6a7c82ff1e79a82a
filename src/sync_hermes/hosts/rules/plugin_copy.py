"""Writes, compares and removes the rules plugin's files in a home."""

import shutil
from contextlib import suppress

from sync_hermes import __version__
from sync_hermes.core.files import replace_file
from sync_hermes.hosts.plugin_files import differing, files_of, write_plugin
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME, Places
from sync_hermes.standalone.rules_plugin.rulebook import Rulebook
from sync_hermes.standalone.rules_plugin.seal import digest_of
from sync_hermes.work.rules.rules_file import Values

_MANIFEST = f"""\
name: {PLUGIN_NAME}
version: {__version__}
description: Holds the agent to this home's rules.yaml.
"""


def plugin_files() -> dict[str, str]:
    return files_of("rules_plugin", _MANIFEST)


def stale_files(places: Places) -> list[str]:
    return differing(places.plugin, plugin_files())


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
    write_plugin(places.plugin, plugin_files())
    replace_file(places.rulebook, rulebook_for(places, rules).text())


def remove(places: Places) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(places.plugin)
