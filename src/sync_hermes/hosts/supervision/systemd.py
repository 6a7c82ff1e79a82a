"""A systemd user unit."""

import re
from pathlib import Path

from sync_hermes.core.files import read_text
from sync_hermes.hosts.supervision.manager import run_checked, succeeds
from sync_hermes.hosts.supervision.plan import Supervisor
from sync_hermes.hosts.supervision.process import UNIT_NAME, unit_for
from sync_hermes.hosts.supervision.units import environment_line, systemd_path

_SYSTEMCTL = ("systemctl", "--user")


class Systemd:
    name: Supervisor = "systemd"
    promise = (
        "systemd starts it at each login. For it to run while you are logged out too: "
        "loginctl enable-linger"
    )

    @property
    def unit(self) -> Path:
        return systemd_path(UNIT_NAME)

    def is_available(self) -> bool:
        return succeeds(*_SYSTEMCTL, "show-environment")

    def text_for(self, home: Path) -> str:
        return unit_for(home).for_systemd()

    def serves(self, home: Path) -> bool:
        ours = {f"# {unit_for(home).comment}", environment_line("SYNC_HOME", str(home))}
        return ours <= set(re.split(r"\r?\n", read_text(self.unit)))

    def start(self) -> None:
        run_checked(*_SYSTEMCTL, "daemon-reload")
        # By its path, in case the manager has another XDG_CONFIG_HOME than this shell.
        run_checked(*_SYSTEMCTL, "enable", self.unit)
        run_checked(*_SYSTEMCTL, "restart", self.unit.name)

    def remove(self) -> None:
        succeeds(*_SYSTEMCTL, "disable", "--now", self.unit.name)
        self.unit.unlink()
        succeeds(*_SYSTEMCTL, "daemon-reload")
