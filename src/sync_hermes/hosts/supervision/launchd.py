"""A launchd agent."""

import os
import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

from sync_hermes.core.retrying import wait_until
from sync_hermes.hosts.supervision.manager import run_checked, succeeds
from sync_hermes.hosts.supervision.plan import Supervisor, command
from sync_hermes.hosts.supervision.process import STOP_SECONDS, UNIT_NAME, unit_for
from sync_hermes.hosts.supervision.units import launchd_path


class Launchd:
    name: Supervisor = "launchd"
    promise = "launchd starts it at each login, and runs it until you log out."

    @property
    def unit(self) -> Path:
        return launchd_path(UNIT_NAME)

    def is_available(self) -> bool:
        """False for a user who is logged in only over SSH."""
        return succeeds("launchctl", "print", _domain())

    def text_for(self, home: Path) -> str:
        return unit_for(home).for_launchd()

    def serves(self, home: Path) -> bool:
        try:
            agent = plistlib.loads(self.unit.read_bytes())
            is_ours = agent["ProgramArguments"][1:] == command()[1:]
            return bool(is_ours and agent["EnvironmentVariables"]["SYNC_HOME"] == str(home))
        except (OSError, ExpatError, LookupError, TypeError, ValueError):
            return False

    def start(self) -> None:
        run_checked("launchctl", "enable", _job())
        run_checked("launchctl", "bootstrap", _domain(), self.unit)

    def remove(self) -> None:
        succeeds("launchctl", "bootout", _job())
        # `bootout` may return before the job has ended, and `bootstrap` fails until it has.
        wait_until(lambda: not succeeds("launchctl", "print", _job()), STOP_SECONDS + 5)
        self.unit.unlink()


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _job() -> str:
    return f"{_domain()}/{UNIT_NAME}"
