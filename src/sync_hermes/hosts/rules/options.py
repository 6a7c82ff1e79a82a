"""The options of Hermes's own that hold a rule."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sync_hermes.hosts.plugin.rules.models import fallback_in
from sync_hermes.hosts.plugin.rules.places import PLUGIN_NAME
from sync_hermes.hosts.rules.rules_file import Values

_CHAINS = ("fallback_providers", "fallback_model")  # In the order in which Hermes tries them.
_MARK = "added_by"  # Hermes keeps a field that it does not know, where it would drop a comment.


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
    """Each chain that holds it, by its name in `config.yaml`, with only the user's own."""
    chains = {name: _entries(settings.get(name)) for name in _CHAINS}
    return {
        name: [one for one in chain if not _is_ours(one)]
        for name, chain in chains.items()
        if any(map(_is_ours, chain))
    }


def _fallback_options(rules: Values, settings: Mapping[str, Any]) -> list[Option]:
    """Ours comes last, so that the user's own fallbacks are tried first."""
    chains = {name: _entries(settings.get(name)) for name in _CHAINS}
    wanted = {name: list(chain) for name, chain in chains.items()} | without_our_fallback(settings)
    last = _CHAINS[1] if wanted[_CHAINS[1]] else _CHAINS[0]
    ours = fallback_in(rules)
    alike = [one for chain in chains.values() for one in chain if _route(one) == _route(ours)]
    adds = rules["gates.valid_model"] and all(map(_is_ours, alike))
    if adds:  # One that is there already may have been given a `key_env`.
        wanted[last].append(alike[0] if alike else {**ours, _MARK: PLUGIN_NAME})
    return [
        Option("gates.valid_model", (name,), chain)
        for name, chain in wanted.items()
        if chain != chains[name] or (adds and name == last)
    ]


def _entries(chain: object) -> list[Any]:
    return list(chain) if isinstance(chain, list) else [chain] if chain else []


def _is_ours(entry: object) -> bool:
    return isinstance(entry, Mapping) and entry.get(_MARK) == PLUGIN_NAME


def _route(entry: object) -> list[str]:
    """What makes two entries the same to Hermes."""
    given = entry if isinstance(entry, Mapping) else {}
    parts = (given.get(name) or "" for name in ("provider", "model", "base_url"))
    return [str(part).strip().rstrip("/").lower() for part in parts]
