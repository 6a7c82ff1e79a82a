"""A launchd agent."""

import os
import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

from sync_hermes.hosts.supervision.manager import succeeds, tell
from sync_hermes.hosts.supervision.plan import Supervisor, command, whereabouts
from sync_hermes.hosts.supervision.process import STOP_SECONDS, log_of, wait_until

_LABEL = "sync-hermes"


class Launchd:
    name: Supervisor = "launchd"
    promise = "launchd starts it at each login, and runs it until you log out."

    @property
    def unit(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"

    def is_available(self) -> bool:
        """Not for a user who is logged in over SSH only."""
        return succeeds("launchctl", "print", _domain())

    def text_for(self, home: Path) -> str:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": command(),
            "EnvironmentVariables": whereabouts(home),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ExitTimeOut": STOP_SECONDS,
            "StandardErrorPath": str(log_of(home)),
        }
        return plistlib.dumps(agent).decode()

    def serves(self, home: Path) -> bool:
        try:
            agent = plistlib.loads(self.unit.read_bytes())
            is_ours = agent["ProgramArguments"][1:] == command()[1:]
            return bool(is_ours and agent["EnvironmentVariables"]["SYNC_HOME"] == str(home))
        except (OSError, ExpatError, LookupError, TypeError, ValueError):
            return False

    def start(self) -> None:
        tell("launchctl", "enable", _job())
        tell("launchctl", "bootstrap", _domain(), self.unit)

    def remove(self) -> None:
        succeeds("launchctl", "bootout", _job())
        # That may return while the job is still ending, and until then a bootstrap is refused.
        wait_until(lambda: not succeeds("launchctl", "print", _job()), STOP_SECONDS + 5)
        self.unit.unlink()


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _job() -> str:
    return f"{_domain()}/{_LABEL}"
