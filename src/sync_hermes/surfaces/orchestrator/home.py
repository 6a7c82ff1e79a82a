"""The orchestrator's home folder: its settings, its service key, and its own Hermes setup."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sync_hermes.core import urls
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts.hermes.env_file import read_variables, with_variable
from sync_hermes.surfaces.orchestrator import hermes_files
from sync_hermes.surfaces.orchestrator.home_checks import (
    check_no_personal_install,
    check_not_personal,
)
from sync_hermes.surfaces.orchestrator.home_settings import (
    KEY_NAME,
    MARKER,
    Settings,
    read_settings,
    settings_text,
)
from sync_hermes.surfaces.orchestrator.service_client import ServiceClient


@dataclass(frozen=True)
class Setup:
    service_url: str
    service_key: str = field(repr=False)
    key_id: str | None
    public_url: str | None
    hermes: Path | None
    max_turns: int
    run_seconds: float
    runs_at_once: int
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)  # Given to each run.


@dataclass(frozen=True)
class OrchestratorHome:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None) -> "OrchestratorHome":
        """Defaults to ~/.hermes-sync, never to HERMES_HOME, which is the personal agent's."""
        return cls(Path(folder or "~/.hermes-sync").expanduser().absolute())

    @property
    def settings(self) -> Path:
        return self.folder / MARKER

    @property
    def hermes_config(self) -> Path:
        return self.folder / "config.yaml"

    @property
    def env(self) -> Path:
        return self.folder / ".env"

    def check_is_free(self) -> None:
        """Raises if the folder cannot be used.

        Call it before creating a key, so none is orphaned.
        """
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not nearest.is_dir():
            raise Conflict(f"{nearest} is a file. Name a folder with --home.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise Conflict(f"You may not write in {nearest}. Name another folder with --home.")
        check_not_personal(self.folder)
        read_settings(self.settings)

    def key_id_before(self) -> str | None:
        key_id = read_settings(self.settings).get("key_id")
        return str(key_id) if key_id else None

    def public_url_before(self) -> str | None:
        url = read_settings(self.settings).get("public_url")
        return str(url) if url else None

    def write(
        self,
        service_url: str,
        service_key: str | None,
        key_id: str | None,
        public_url: str | None = None,
    ) -> None:
        """Writes the home, keeping its owner's settings and any earlier public URL.

        With no `service_key`, the home holds no key.
        """
        self.check_is_free()
        changes = {"service_url": urls.service_url(service_url), "key_id": key_id}
        if public_url:
            changes["public_url"] = urls.service_url(public_url)
        settings = settings_text(self.settings, **changes)
        key = service_key and _checked_key(service_key, "That key")
        env = with_variable(read_text(self.env), KEY_NAME, key)

        self.folder.resolve().mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        # First, since this file marks even a half-written home as the orchestrator's.
        replace_file(self.settings, settings)
        replace_file(self.env, env, secret=True)
        hermes_files.write(self.folder)

    def read(self) -> Setup:
        init = f"`sync-hermes orchestrator init --home {self.folder} --url URL`"
        if not self.settings.is_file():
            raise NotFound(f"{self.folder} is no orchestrator's home. Make one with {init}.")
        settings = Settings.read(self.settings)
        check_no_personal_install(self.folder)
        if key := read_variables(self.env).get(KEY_NAME):
            key = _checked_key(key, f"{KEY_NAME} in {self.env}")
        elif key := os.environ.get(KEY_NAME, "").strip():
            key = _checked_key(key, f"{KEY_NAME} in the environment")
        else:
            raise Invalid(
                f"There is no {KEY_NAME} in {self.env} or in the environment. Set it, or make a "
                f"new key with {init}."
            )
        environment = {
            name: os.environ[name] if value is None else value
            for name, value in (settings.environment or {}).items()
            if value is not None or name in os.environ
        }
        return Setup(
            service_url=settings.service_url,
            service_key=key,
            key_id=settings.key_id,
            public_url=settings.public_url,
            hermes=self._hermes(settings.hermes),
            max_turns=settings.max_turns,
            run_seconds=settings.run_seconds,
            runs_at_once=settings.runs_at_once,
            environment=environment,
        )

    def service(self) -> ServiceClient:
        setup = self.read()
        return ServiceClient(setup.service_url, setup.service_key, lambda: self.read().service_key)

    def _hermes(self, named: str | None) -> Path | None:
        command = named or "hermes"
        if os.sep in command:
            command = str(self.folder / Path(command).expanduser())
        found = shutil.which(command)
        if named and not found:
            raise Invalid(
                f"{self.settings}: `hermes`: {command} is no command. Give the path that "
                "`which hermes` shows, or take the line out."
            )
        return Path(found).absolute() if found else None


def _checked_key(key: str, source: str) -> str:
    if re.fullmatch(r"sync_service_[\w.-]{1,200}", key, re.ASCII):
        return key
    personal = key.startswith(("sync_agent_", "sync_human_"))
    raise Invalid(
        f"{source} is {'a personal key' if personal else 'no service key'}. The orchestrator needs "
        "one of its own, which `sync-hermes orchestrator init` makes."
    )
