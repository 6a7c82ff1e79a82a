"""The files of an orchestrator's home: their names, and how they are read."""

from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER

MARKER = ORCHESTRATOR_MARKER
KEY_NAME = "SYNC_SERVICE_KEY"


def read_settings(path: Path) -> dict[str, Any]:
    """Of a YAML file. One that does not exist has none."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        settings = YAML(typ="safe").load(read_text(path, megabytes=1))
    except (YAMLError, RecursionError, ValueError) as error:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 1}" if mark else ""
        raise Invalid(f"{path} is not valid YAML{where}. Mend it, and run this again.") from None
    if not isinstance(settings, dict | None):
        raise Invalid(f"{path} should hold settings as `name: value`. Mend it, and run this again.")
    return settings or {}
