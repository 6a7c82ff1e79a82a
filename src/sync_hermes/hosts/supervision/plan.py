"""How the service of one store is to be run.

It is kept in a private file beside the store, so that no unit holds a secret.
"""

import os
import sys
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.settings import Settings

Supervisor = Literal["systemd", "launchd", "background"]

# The variables that the service inherits. Listed by name, so no personal key is ever included.
CARRIED = (
    *("SYNC_DATABASE_URL", "SYNC_ENCRYPTION_KEY", "SYNC_RATE_LIMIT", "SYNC_MODEL_DIR"),
    *("SYNC_LLM_URL", "SYNC_LLM_MODEL", "SYNC_LLM_KEY", "SYNC_SHADOW_PREDICTOR"),
    *("SYNC_SNAPSHOT_KEY", "SYNC_PUSH_NETWORKS", "SYNC_BACKUP_FIRST"),
    *("SYNC_LOG_LEVEL", "SYNC_METRICS_KEY", "SYNC_DATABASE_POOL_SIZE"),
    *("FORWARDED_ALLOW_IPS", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE", "PGSSLMODE"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "XDG_CACHE_HOME"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
)
_FILE = "service.json"


class Plan(BaseModel):
    supervisor: Supervisor
    port: int = Field(ge=1, le=65535)
    public_url: str | None = None
    python: str
    release: str
    environment: dict[str, str] = Field(repr=False)

    @classmethod
    def load(cls, home: Path) -> Self | None:
        text = read_text(home / _FILE)
        try:
            return cls.model_validate_json(text) if text else None
        except ValidationError:
            raise Invalid(
                f"{home / _FILE} is damaged. Run `sync-hermes service remove`, and install again."
            ) from None

    def save(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(home / _FILE, self.model_dump_json(indent=2) + "\n", secret=True)

    @staticmethod
    def forget(home: Path) -> bool:
        was_kept = (home / _FILE).exists()
        (home / _FILE).unlink(missing_ok=True)
        return was_kept

    @property
    def url(self) -> str:
        return local_url(self.port)


def local_url(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def carried(settings: Settings, before: Plan | None) -> dict[str, str]:
    """Merges this shell's settings over the last install's. An empty value removes a setting."""
    earlier = before.environment if before else {}
    if "SYNC_DATABASE_URL" in earlier and "SYNC_DATABASE_URL" not in os.environ:
        raise Conflict(
            "The service runs on PostgreSQL, and this shell would open SQLite. Set "
            "SYNC_DATABASE_URL as it was, or run `sync-hermes service remove` first."
        )
    given = {name: os.environ[name].strip() for name in CARRIED if name in os.environ}
    if settings.model_dir:  # The service starts in another folder.
        given["SYNC_MODEL_DIR"] = str(settings.model_dir)
    return {name: value for name, value in sorted((earlier | given).items()) if value}


def command() -> list[str]:
    # With -P, a `sync_hermes` folder where it starts is not taken for the package.
    return [sys.executable, "-P", "-m", "sync_hermes", "service", "run"]


def launch_environment(home: Path) -> dict[str, str]:
    """Returns the variables that `command` needs to find the package and its plan."""
    paths = [
        str(Path(one).absolute()) for one in os.getenv("PYTHONPATH", "").split(os.pathsep) if one
    ]
    return {"SYNC_HOME": str(home)} | ({"PYTHONPATH": os.pathsep.join(paths)} if paths else {})
