"""Variables in a home's .env that switch off plugins or redaction, whatever config.yaml says."""

from pathlib import Path

from sync_hermes.hosts.hermes.env_file import read_variables

SAFE_MODE = "HERMES_SAFE_MODE"  # No plugin loads.
IGNORE_RULES = "HERMES_IGNORE_RULES"  # No SOUL.md or memory loads, even through our plugins.

_SWITCHES = (SAFE_MODE, IGNORE_RULES, "HERMES_REDACT_SECRETS")


def switches_in(env: Path) -> dict[str, str]:
    return {name: value for name, value in read_variables(env).items() if name in _SWITCHES}


def is_on(switch: str, env: Path) -> bool:
    return switches_in(env).get(switch, "").lower() in ("1", "true", "yes", "on")
