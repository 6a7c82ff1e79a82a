"""Reads the YAML files in the orchestrator's home, and validates and updates its settings."""

import io
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import service_url
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER

_TEMPLATE = """\
# The team's orchestrator. It reads this file when it starts.
service_url:
public_url:
key_id:

# The Hermes that answers open questions, once config.yaml names a model. The defaults:
# hermes: hermes      # The command's path, where it is not on PATH.
# max_turns: 8        # Model calls for one question, 2 to 50.
# run_seconds: 90     # For one question, its wait included, 1 to 600.
# runs_at_once: 2     # 1 to 32.

# A run starts with a clean environment. Name here what else it needs.
# environment:
#   HTTPS_PROXY: http://proxy.example.com:3128
#   OPENROUTER_API_KEY:   # With no value, it is taken from the orchestrator's own environment.
"""


MARKER = ORCHESTRATOR_MARKER
KEY_NAME = "SYNC_SERVICE_KEY"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    service_url: str
    public_url: str | None = None
    key_id: str | None = None
    hermes: Annotated[str, Field(pattern=r"^[^\x00]+$")] | None = None
    max_turns: int = Field(8, ge=2, le=50)
    run_seconds: float = Field(90, ge=1, le=600)
    runs_at_once: int = Field(2, ge=1, le=32)
    environment: (
        dict[
            Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")],
            Annotated[str, Field(pattern=r"^[^\x00]*$")] | None,
        ]
        | None
    ) = Field(None, max_length=100)

    @field_validator("service_url", "public_url")
    @classmethod
    def _address(cls, url: str | None) -> str | None:
        try:
            return url if url is None else service_url(url)
        except Invalid:
            raise ValueError("should look like https://sync.example.com") from None

    @field_validator("environment")
    @classmethod
    def _nothing_of_ours(cls, names: dict[str, str | None] | None) -> dict[str, str | None] | None:
        for name in names or ():
            if name.startswith("SYNC_") or name in ("HOME", "HERMES_HOME", "TMPDIR"):
                raise ValueError(f"{name} cannot be given to a run")
        return names

    @classmethod
    def read(cls, path: Path) -> "Settings":
        try:
            return cls.model_validate(read_settings(path))
        except ValidationError as error:
            fault = error.errors()[0]
            name = shorten(".".join(map(str, fault["loc"])))
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                cause = f"no such setting; there are {', '.join(cls.model_fields)}"
            raise Invalid(f"{path}: `{name}`: {cause}. Mend it, and run this again.") from None


def settings_text(path: Path, **changes: str | None) -> str:
    """Returns the file's text with these changes, keeping its other settings and its comments."""
    from ruamel.yaml import YAML

    yaml, text = YAML(), io.StringIO()
    settings = yaml.load(read_text(path) if read_settings(path) else _TEMPLATE)
    settings.update(changes)
    yaml.dump(settings, text)
    return text.getvalue()


def read_settings(path: Path) -> dict[str, Any]:
    """Returns the settings in a YAML file, or an empty dict if the file does not exist."""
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
