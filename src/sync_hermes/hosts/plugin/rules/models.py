"""The model that `config.yaml` names, and the one that the rules fall back to."""

from collections.abc import Mapping
from typing import Any


def model_in(settings: Mapping[str, Any]) -> str:
    """Empty if there is none. `model` is a section, or only the name."""
    named = settings.get("model")
    if isinstance(named, Mapping):
        named = named.get("default") or named.get("model") or named.get("name")
    return str(named or "").strip()


def fallback_in(rules: Mapping[str, Any]) -> dict[str, str]:
    """As an entry of Hermes's `fallback_providers`."""
    entry = {name: rules[f"gates.fallback.{name}"] for name in ("provider", "model")}
    # OpenRouter files its unbranded `-alpha` models under its own name, and Hermes does not add it.
    is_bare = "/" not in entry["model"] and entry["model"].endswith("-alpha")
    if is_bare and entry["provider"].lower() == "openrouter":
        entry["model"] = f"openrouter/{entry['model']}"
    if base_url := rules.get("gates.fallback.base_url"):
        entry["base_url"] = base_url
    return entry
