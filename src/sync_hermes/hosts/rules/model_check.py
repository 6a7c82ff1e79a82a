"""Finds, without Hermes, what is plainly wrong with a home's providers and model.

Releases and plugins add providers, so a name that is unknown here is no fault.
"""

import difflib
from collections.abc import Mapping
from typing import Any

from sync_hermes.core.text import shorten
from sync_hermes.standalone.rules_plugin.model_config import model_in

NO_MODEL = "config.yaml names no model"

_WELL_KNOWN = ("anthropic", "bedrock", "copilot", "custom", "deepseek", "gemini", "openrouter")
_ALIKE = 0.85  # A letter dropped, added or changed.


def model_fault(settings: Mapping[str, Any]) -> str | None:
    """Returns a clause that names the fault. None does not prove that the model works."""
    section = settings.get("model")
    if not isinstance(section, Mapping | str | None):
        return "`model` in config.yaml is neither a name nor a section"
    given = section.get("provider") if isinstance(section, Mapping) else None
    if not isinstance(given, str | None):
        return "`model.provider` in config.yaml is no name"
    provider = _plain(given or "")
    own = _own_providers(settings).get(provider.removeprefix("custom:"))
    if fault := provider_fault(provider, settings):
        return f"config.yaml {fault}"
    if not model_in(settings) and not (own and (own.get("model") or own.get("default_model"))):
        return NO_MODEL
    return None


def provider_fault(name: str, settings: Mapping[str, Any]) -> str | None:
    """Returns the fault as a clause without its subject, such as "names the provider ..."."""
    provider = _plain(name)
    if provider.removeprefix("custom:") in _own_providers(settings):
        return None
    if provider.startswith("custom:"):
        return f"names the provider `{shorten(provider)}`, which config.yaml does not define"
    meant = _misspelt(provider)
    return meant and f"names the provider `{provider}`, where `{meant}` may be meant"


def _own_providers(settings: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    keyed, listed = settings.get("providers"), settings.get("custom_providers")
    entries = list(keyed.items()) if isinstance(keyed, Mapping) else []
    entries += [(None, one) for one in listed] if isinstance(listed, list) else []
    return {
        _plain(str(name)): entry
        for key, entry in entries
        if isinstance(entry, Mapping)
        for name in (key, entry.get("name"), entry.get("provider_key"))
        if name
    }


def _misspelt(provider: str) -> str | None:
    near = [one for one in _WELL_KNOWN if abs(len(one) - len(provider)) <= 1]
    meant = difflib.get_close_matches(provider, near, 1, _ALIKE)
    return meant[0] if meant and meant[0] != provider else None


def _plain(name: str) -> str:
    return name.strip().lower().replace(" ", "-")
