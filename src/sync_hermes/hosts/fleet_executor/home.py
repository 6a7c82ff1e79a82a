"""Writes an agent's Hermes home from the roster, and leaves its other files alone."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sync_hermes.api.fleet.work import Assignment
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.env_file import with_variable

_PLAIN_SOUL = "You are a careful worker. Never report as done what you have not checked."
_PORT = "A2A_PORT"


@dataclass(frozen=True)
class AgentHome:
    folder: Path

    @classmethod
    def of(cls, assignment: Assignment) -> "AgentHome":
        return cls(Path(assignment.agent.home or "").expanduser())

    @property
    def _record(self) -> Path:
        """Records the home's team and agent, and what a manifest has installed in it."""
        return self.folder / "fleet.json"

    @property
    def _key(self) -> Path:
        return self.folder / "fleet-key.json"

    def recorded(self) -> dict[str, Any]:
        try:
            return dict(json.loads(read_text(self._record) or "{}"))
        except (TypeError, ValueError):
            raise Conflict(
                f"{self._record} is damaged. Restore it, or name another home."
            ) from None

    def record(self, **facts: object) -> None:
        if (now := self.recorded() | facts) != self.recorded():
            replace_file(self._record, json.dumps(now, indent=2))

    def take(self, assignment: Assignment) -> None:
        """Claims the folder, unless it is another agent's home, which the roster cannot know."""
        owner, own = self.recorded(), {"team": assignment.team, "agent": assignment.name}
        is_anothers = any(owner.get(part, it) != it for part, it in own.items())
        has_a_soul = any((self.folder / name).exists() for name in ("SOUL.md", "rules.yaml"))
        if is_anothers or (has_a_soul and not owner):
            raise Conflict(f"{self.folder} is another agent's home. Name a new one in the roster.")
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self.record(**own)

    @contextmanager
    def occupied(self) -> Iterator[None]:
        with (self.folder / "fleet.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(f"Another `fleet work` is running in {self.folder}.") from None
            yield

    def keep_key(self, connection: Connection) -> None:
        replace_file(self._key, json.dumps(connection._asdict()), secret=True)

    def connection(self) -> Connection:
        if not self._key.exists():
            raise NotFound(f"{self.folder} holds no key. Run `sync-hermes fleet install` first.")
        try:
            return Connection.checked(**json.loads(read_text(self._key)))
        except (TypeError, ValueError):
            raise Conflict(f"{self._key} is damaged. Run `fleet install` again.") from None

    def derive(self, assignment: Assignment, model: str | None, *, write: bool) -> list[str]:
        """Returns the files that differ from the roster. With `write`, also updates them."""
        config, env = Config(self.folder / "config.yaml"), self.folder / ".env"
        for names, value in _settings(assignment, model).items():
            config.set(names, value)
        texts = {
            self.folder / "SOUL.md": f"{persona_of(assignment)}\n",
            env: with_variable(read_text(env), _PORT, str(assignment.agent.port)),
        }
        stale = [path for path, text in texts.items() if read_text(path) != text]
        differed = [path.name for path in stale] + ["config.yaml"] * bool(config.diff())
        if write:
            config.save()
            for path in stale:
                replace_file(path, texts[path], secret=True)
        return differed


def persona_of(assignment: Assignment) -> str:
    return assignment.agent.persona or _PLAIN_SOUL


def _settings(assignment: Assignment, model: str | None) -> dict[tuple[str, ...], object]:
    """Returns settings for config.yaml. Keys are `${...}` references to the run's environment."""
    peers = {
        name: {"url": url, "auth": {"type": "bearer", "token": "${A2A_BEARER_TOKEN}"}}
        for name, url in assignment.peers.items()
    }
    settings: dict[tuple[str, ...], object] = {
        ("a2a_agents",): peers,
        # Nobody is there to use these features, and each would make uncounted model calls.
        ("auxiliary", "title_generation", "enabled"): False,
        ("approvals", "mode"): "manual",
        ("curator", "enabled"): False,
    }
    if endpoint := assignment.endpoint:
        key = f"${{{endpoint.variable}}}" if endpoint.secret else "none"
        named = endpoint.model_dump(include={"provider", "base_url", "context_length"})
        named |= {"default": model, "api_key": key if endpoint.provider == "custom" else None}
        settings["model",] = {name: value for name, value in named.items() if value}
    return settings
