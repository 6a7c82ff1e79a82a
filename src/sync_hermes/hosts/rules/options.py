"""Works out the settings in Hermes's `config.yaml` that enforce a rule."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sync_hermes.standalone.rules_plugin.model_config import (
    CHAINS,
    entries_of,
    fallback_in,
    fallbacks_of,
)
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME
from sync_hermes.work.rules.rules_file import Values

_MARK = "added_by"  # Marks our entry. Hermes keeps unknown fields, but drops comments.


class Option(NamedTuple):
    rule: str
    path: tuple[str, ...]  # In `config.yaml`.
    value: object

    def set_in(self, settings: Mapping[str, Any]) -> object:
        found: Any = settings
        for name in self.path:
            found = found.get(name) if isinstance(found, Mapping) else None
        return found


def options_for(rules: Values, settings: Mapping[str, Any]) -> list[Option]:
    options = [
        Option(f"coordination.{name}", ("delegation", name), rules[f"coordination.{name}"])
        for name in ("max_concurrent_children", "max_spawn_depth", "orchestrator_enabled")
    ]
    if rules["gates.redact_terminal_output"]:
        options.append(Option("gates.redact_terminal_output", ("security", "redact_secrets"), True))
    if rules["memory.in_full"]:
        switches = ("memory_enabled", "user_profile_enabled")
        options += [Option("memory.in_full", ("memory", name), True) for name in switches]
    return options + _fallback_options(rules, settings)


def without_our_fallback(settings: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Returns each fallback chain that contains our entry, by name, with that entry removed."""
    chains = {name: entries_of(settings.get(name)) for name in CHAINS}
    return {
        name: [one for one in chain if not _is_ours(one)]
        for name, chain in chains.items()
        if any(map(_is_ours, chain))
    }


def fallback_models(rules: Values, settings: Mapping[str, Any]) -> list[str]:
    """Returns the fallback models that Hermes tries once the rules are applied, in order."""
    changed = {option.path[0]: option.value for option in _fallback_options(rules, settings)}
    return [str(one["model"]) for one in fallbacks_of({**settings, **changed})]


def _fallback_options(rules: Values, settings: Mapping[str, Any]) -> list[Option]:
    """Puts our fallback last, so that the user's own are tried first."""
    chains = {name: entries_of(settings.get(name)) for name in CHAINS}
    wanted = {name: list(chain) for name, chain in chains.items()} | without_our_fallback(settings)
    last = CHAINS[1] if wanted[CHAINS[1]] else CHAINS[0]
    ours = fallback_in(rules)
    alike = [one for chain in chains.values() for one in chain if _route(one) == _route(ours)]
    adds = rules["gates.valid_model"] and ours and all(map(_is_ours, alike))
    if ours and adds:  # Reuse an existing entry, since the user may have added a `key_env`.
        wanted[last].append(alike[0] if alike else {**ours, _MARK: PLUGIN_NAME})
    return [
        Option("gates.valid_model", (name,), chain)
        for name, chain in wanted.items()
        if chain != chains[name] or (adds and name == last)
    ]


def _is_ours(entry: object) -> bool:
    return isinstance(entry, Mapping) and entry.get(_MARK) == PLUGIN_NAME


def _route(entry: object) -> list[str]:
    """Returns the fields by which Hermes decides that two entries are the same."""
    given = entry if isinstance(entry, Mapping) else {}
    parts = (given.get(name) or "" for name in ("provider", "model", "base_url"))
    return [str(part).strip().rstrip("/").lower() for part in parts]
