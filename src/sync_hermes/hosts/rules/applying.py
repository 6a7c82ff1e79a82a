"""Implements `rules init`, `rules apply` and `rules remove`."""

from typing import NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import replace_file
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.rules import plugin_copy
from sync_hermes.hosts.rules.options import options_for, without_our_fallback
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME, Places
from sync_hermes.work.rules.rules_file import read_rules, starter

_SOUL = """\
You are a careful, direct assistant.

## Constraints

- Say what you did and what you did not. Never report as done what you have not checked.
- Ask before anything that cannot be undone, or that speaks for the user.
- Keep secrets out of code, messages and memory.
"""


class Applied(NamedTuple):
    diff: str  # The change to `config.yaml`.
    rules: list[str]  # The rules whose values changed.
    plugin_changed: bool


def init(places: Places) -> list[str]:
    """Writes the starter files that are missing, and returns their names.

    SOUL.md is among them, since Hermes would write its own later, which would break the seal.
    """
    if places.home.exists() and not places.home.is_dir():
        raise Invalid(f"{places.home} is a file. Name Hermes's home, a folder, with --home.")
    missing = {
        p: text for p, text in ((places.rules, starter()), (places.soul, _SOUL)) if not p.exists()
    }
    for path, text in missing.items():
        replace_file(path, text)
    return [path.name for path in missing]


def apply(places: Places, *, dry_run: bool = False) -> Applied:
    rules, config = read_rules(places), Config(places.config)
    for option in options_for(rules, config.settings):
        config.set(option.path, option.value)
    config.enable(PLUGIN_NAME)
    before = plugin_copy.rulebook_in(places)
    changed = [name for name in rules if before and before.values.get(name) != rules[name]]
    applied = Applied(config.diff(), changed, bool(plugin_copy.stale_files(places)))
    if not dry_run:
        plugin_copy.write(places, rules)
        config.save()  # Last, since it switches the plugin on.
    return applied


def remove(places: Places) -> str:
    """Removes the plugin, and returns the config diff.

    Our fallback model is removed too, since without the plugin it would be used with no notice.
    """
    config = Config(places.config)
    for name, chain in without_our_fallback(config.settings).items():
        if chain:
            config.set([name], chain)
        else:
            del config.settings[name]
    config.disable(PLUGIN_NAME)
    diff = config.diff()
    config.save()
    plugin_copy.remove(places)
    return diff
