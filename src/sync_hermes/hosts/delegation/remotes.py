"""The remotes that this machine knows, as one JSON file each."""

import getpass
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.standalone.contracts.policy import Policy, check_skill
from sync_hermes.standalone.contracts.shapes import NAME, fields, list_of, number, read_json, text

_DESTINATION = text(320, r"\w[\w.@:%+-]*", "a host or an alias from your SSH config")
# `python` and `worker_path` go into a command for the remote's login shell.
_PLAIN_PATH = text(500, r"(?:~/)?[\w./][\w./+@-]*", "a path of letters, digits and . _ - / alone")
_BY_MODE = fields({}, dict.fromkeys(Mode, list_of(NAME)))
_SHAPE = fields(
    {
        "ssh": _DESTINATION,
        "python": _PLAIN_PATH,
        "worker_path": _PLAIN_PATH,
        "policy": fields(
            {
                "name": NAME,
                "owner": text(200),
                "hermes": text(),
                "hermes_home": text(),
                "workspace_root": text(),
                "runs_at_once": number(1, 32),
                "targets": _BY_MODE,
                "skills": _BY_MODE,
            },
            {
                "signer": text(
                    100, r"ssh-ed25519 [\w+/]{68}", "an Ed25519 key, as OpenSSH writes it"
                )
            },
        ),
    },
    {
        "port": number(1, 65_535),
        "ssh_config": text(),
        "install_ssh": _DESTINATION,
        "host": text(320),
        "user": text(320),
    },
)


@dataclass(frozen=True, kw_only=True)
class Remote:
    ssh: str
    port: int | None = None
    ssh_config: str | None = None
    install_ssh: str | None = None  # Used to install, if the key for `ssh` only runs the worker.
    host: str | None = None  # The machine's own host name, which may differ from the alias.
    user: str | None = None
    python: str = "python3"
    worker_path: str = "~/.local/share/sync-hermes-worker"
    policy: Policy

    @classmethod
    def new(cls, name: str, ssh: str) -> Self:
        return cls(ssh=ssh, policy=Policy(name=name, owner=_login_name()))

    @property
    def name(self) -> str:
        return self.policy.name

    @property
    def named_in_a_contract(self) -> dict[str, object]:
        reached = {"ssh": self.ssh, "port": self.port, "host": self.host, "user": self.user}
        return {"name": self.name, **reached}

    def changed(self, **settings: Any) -> Self:
        """Returns a copy with these settings, which may be the remote's or its policy's."""
        of_policy = {name: it for name, it in settings.items() if name in asdict(self.policy)}
        own = {name: it for name, it in settings.items() if name not in of_policy}
        return replace(self, **own, policy=replace(self.policy, **of_policy))

    def allowing(self, mode: Mode, targets: list[str], skills: list[str], *, allow: bool) -> Self:
        for skill in skills if allow else ():
            check_skill(skill)
        settings = {}
        for kind, named in (("targets", targets), ("skills", skills)):
            listed = getattr(self.policy, kind)
            before = set(listed.get(mode, ()))
            after = before.union(named) if allow else before.difference(named)
            settings[kind] = {**listed, mode: sorted(after)}
        return self.changed(**settings)


class Remotes:
    def __init__(self, sync_home: Path) -> None:
        self._home, self._folder = sync_home, sync_home / "delegation" / "remotes"

    def all(self) -> list[Remote]:
        return [self.get(path.stem) for path in sorted(self._folder.glob("*.json"))]

    def get(self, name: str) -> Remote:
        if not (path := self._path(name)).exists():
            raise NotFound(
                f"There is no remote '{name}'. Add it with `sync-hermes delegate remote add {name} "
                "--ssh HOST`."
            )
        written = read_json(read_text(path, megabytes=1), str(path))
        _SHAPE(written, path.name)
        return Remote(**written | {"policy": Policy(**written["policy"])})

    def add(self, remote: Remote) -> None:
        if self._path(remote.name).exists():
            raise Conflict(
                f"There is a remote '{remote.name}'. Change it with `delegate remote set`."
            )
        self.save(remote)

    def save(self, remote: Remote) -> None:
        _SHAPE(asdict(remote), "remote")
        if Path(remote.worker_path).name in ("", "~", ".."):
            raise Invalid("The worker's path should be a folder of its own.")
        self._home.mkdir(0o700, parents=True, exist_ok=True)
        replace_file(self._path(remote.name), json.dumps(asdict(remote), indent=2), secret=True)

    def remove(self, name: str) -> None:
        if not self._path(name).exists():
            raise NotFound(f"There is no remote '{name}'.")
        self._path(name).unlink()

    def _path(self, name: str) -> Path:
        NAME(name, "A remote's name")
        return self._folder / f"{name.lower()}.json"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have none.
        return "owner"
