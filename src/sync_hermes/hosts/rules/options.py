"""The options of Hermes's own that hold a rule."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sync_hermes.hosts.rules.rules_file import Values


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
    return options
