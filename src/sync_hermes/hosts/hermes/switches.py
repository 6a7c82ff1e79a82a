"""Variables in a home's .env that switch off plugins or redaction, whatever config.yaml says."""

import re
from pathlib import Path

from sync_hermes.core.files import read_text

SAFE_MODE = "HERMES_SAFE_MODE"  # No plugin loads.
IGNORE_RULES = "HERMES_IGNORE_RULES"  # Neither SOUL.md nor memory does, and our plugins add none.

_SWITCH = re.compile(
    rf"^[ \t]*(?:export[ \t]+)?({SAFE_MODE}|{IGNORE_RULES}|HERMES_REDACT_SECRETS)"
    r"""[ \t]*=[ \t]*["']?(\w*)""",
    re.MULTILINE,
)


def switches_in(env: Path) -> dict[str, str]:
    return dict(_SWITCH.findall(read_text(env)))


def is_on(switch: str, env: Path) -> bool:
    return switches_in(env).get(switch, "").lower() in ("1", "true", "yes", "on")
