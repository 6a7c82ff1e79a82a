"""The service unit that keeps an agent's `fleet work` running."""

import os
import plistlib
import re
import sys
from pathlib import Path
from typing import NamedTuple

from sync_hermes.api.fleet.work import Assignment
from sync_hermes.fleet.executor.home import AgentHome
from sync_hermes.hosts.supervision.systemd import command_line

# Only the executor gets the signal, so that its run can finish.
_SYSTEMD = """\
# Derived from the roster by `sync-hermes fleet install`.
[Unit]
Description=Sync Hermes fleet agent {name}

[Service]
ExecStart={command}
Restart=on-failure
RestartSec=10
KillMode=mixed
TimeoutStopSec={seconds}

[Install]
WantedBy=default.target
"""


class Unit(NamedTuple):
    path: Path
    text: str
    start: str  # The command that starts it, now and at each login.


def unit_of(assignment: Assignment) -> Unit | None:
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", f"sync-fleet-{assignment.team}-{assignment.name}")
    home = AgentHome.of(assignment).folder
    command = [sys.executable, "-P", "-m", "sync_hermes", "fleet", "work", "--home", str(home)]
    to_drain = 60 + max(harness.seconds for harness in assignment.harnesses.values())
    if assignment.machine.service == "systemd":
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        text = _SYSTEMD.format(
            name=assignment.name, command=command_line(command), seconds=to_drain
        )
        start = f"systemctl --user daemon-reload && systemctl --user enable --now {name}"
        return Unit(config / "systemd/user" / f"{name}.service", text, start)
    if assignment.machine.service == "launchd":
        job = {
            "Label": name,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ExitTimeOut": to_drain,
            "StandardErrorPath": str(home / "fleet.log"),
        }
        start = f"launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{name}.plist"
        path = Path.home() / "Library/LaunchAgents" / f"{name}.plist"
        return Unit(path, plistlib.dumps(job).decode(), start)
    return None
