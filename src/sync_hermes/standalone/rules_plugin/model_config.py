"""Reads the model and its fallbacks from Hermes's `config.yaml`."""

from collections.abc import Mapping
from typing import Any

CHAINS = ("fallback_providers", "fallback_model")  # In the order in which Hermes tries them.

# Earlier starter files name it, and OpenRouter no longer serves it.
_WITHDRAWN = {"provider": "openrouter", "model": "openrouter/owl-alpha"}


def model_in(settings: Mapping[str, Any]) -> str:
    """Returns the configured model, or "". `model` may be a section or a plain name."""
    named = settings.get("model")
    if isinstance(named, Mapping):
        named = named.get("default") or named.get("model") or named.get("name")
    return str(named or "").strip()


def fallback_in(rules: Mapping[str, Any]) -> dict[str, str] | None:
    """Returns the fallback that the rules add, as an entry for Hermes's `fallback_providers`."""
    if not rules["gates.fallback.model"]:
        return None
    entry = {name: rules[f"gates.fallback.{name}"] for name in ("provider", "model")}
    # OpenRouter's `-alpha` models need the prefix `openrouter/`, which Hermes does not add.
    is_bare = "/" not in entry["model"] and entry["model"].endswith("-alpha")
    if is_bare and entry["provider"].lower() == "openrouter":
        entry["model"] = f"openrouter/{entry['model']}"
    if base_url := rules.get("gates.fallback.base_url"):
        entry["base_url"] = base_url
    return None if entry == _WITHDRAWN else entry


def fallbacks_of(settings: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Returns the fallbacks in `config.yaml` that Hermes would try, in order."""
    entries = (one for name in CHAINS for one in entries_of(settings.get(name)))
    return [
        one
        for one in entries
        if isinstance(one, Mapping) and one.get("provider") and one.get("model")
    ]


def entries_of(chain: object) -> list[Any]:
    return list(chain) if isinstance(chain, list) else [chain] if chain else []
