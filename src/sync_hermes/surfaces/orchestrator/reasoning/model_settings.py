"""The model settings and provider keys that a run takes from the orchestrator's home."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sync_hermes.hosts.hermes.env_file import read_variables
from sync_hermes.surfaces.orchestrator.home import OrchestratorHome, Setup
from sync_hermes.surfaces.orchestrator.home_settings import read_settings

_SECTIONS = (
    *("model", "providers", "custom_providers", "fallback_model", "fallback_providers"),
    *("provider_routing", "credential_pool_strategies", "prompt_caching", "network"),
    *("openrouter", "bedrock", "vertex"),
)
_OF_AGENT = ("reasoning_effort", "service_tier", "api_max_retries")
_OF_PROVIDERS = re.compile(
    r"\w+_(?:API_KEY|BASE_URL)|(?:AWS|AZURE|VERTEX)_\w+|GOOGLE_APPLICATION_CREDENTIALS"
    r"|(?:ANTHROPIC|CLAUDE_CODE_OAUTH|COPILOT_GITHUB|HF)_TOKEN"
)


@dataclass(frozen=True)
class ModelSettings:
    config: dict[str, Any] = field(repr=False)
    environment: dict[str, str] = field(repr=False)

    @classmethod
    def of(cls, home: OrchestratorHome, setup: Setup) -> "ModelSettings":
        settings = read_settings(home.hermes_config)
        config = {name: settings[name] for name in _SECTIONS if settings.get(name)}
        agent = settings["agent"] if isinstance(settings.get("agent"), dict) else {}
        config["agent"] = {name: agent[name] for name in _OF_AGENT if name in agent}
        named = set(_variables_named_in(config))
        keys = {
            name: value
            for name, value in read_variables(home.env).items()
            if (name in named or _OF_PROVIDERS.fullmatch(name)) and not name.startswith("SYNC_")
        }
        environment = {
            name: value
            for name, value in {**keys, **setup.environment}.items()
            if setup.service_key not in value
        }
        return cls(config, environment)

    @property
    def names_a_model(self) -> bool:
        model = self.config.get("model")
        name = (model.get("default") or model.get("model")) if isinstance(model, dict) else model
        return isinstance(name, str) and bool(name.strip())


def _variables_named_in(setting: object, name: object = None) -> Iterator[str]:
    if isinstance(setting, dict):
        for inner_name, inner in setting.items():
            yield from _variables_named_in(inner, inner_name)
    elif isinstance(setting, list):
        for inner in setting:
            yield from _variables_named_in(inner)
    elif isinstance(setting, str):
        is_a_name = name in ("key_env", "api_key_env")
        yield from [setting] if is_a_name else re.findall(r"\$\{(?:env:)?(\w+)\}", setting)
