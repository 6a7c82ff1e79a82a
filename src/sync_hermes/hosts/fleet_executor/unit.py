"""The service unit that keeps an agent's `fleet work` running."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from sync_hermes.api.fleet.work import Assignment
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.hosts.fleet_executor.home import AgentHome
from sync_hermes.hosts.supervision.units import Unit, launchd_path, systemd_path


class UnitFile(NamedTuple):
    path: Path
    text: str
    start: str  # The command that starts it, now and at each login.


def unit_of(assignment: Assignment) -> UnitFile | None:
    name, home = _unit_name(assignment), AgentHome.of(assignment).folder
    unit = Unit(
        name=name,
        description=f"Sync Hermes fleet agent {assignment.name}",
        comment="Derived from the roster by `sync-hermes fleet install`.",
        command=[sys.executable, "-P", "-m", "sync_hermes", "fleet", "work", "--home", str(home)],
        launchd_log=home / "fleet.log",
        restart_seconds=10,
        # When it is asked to stop, the executor first lets the task in hand finish.
        stop_seconds=60 + max(harness.seconds for harness in assignment.harnesses.values()),
        stops_its_children=True,
    )
    if assignment.machine.service == "systemd":
        start = f"systemctl --user daemon-reload && systemctl --user enable --now {name}"
        return UnitFile(systemd_path(name), unit.for_systemd(), start)
    if assignment.machine.service == "launchd":
        start = f"launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{name}.plist"
        return UnitFile(launchd_path(name), unit.for_launchd(), start)
    return None


def _unit_name(assignment: Assignment) -> str:
    name = f"sync-fleet-{assignment.team}-{assignment.name}"
    if not name.isascii():  # Otherwise all names of one length in another script would be equal.
        name += f"-{digest_of_texts(assignment.team, assignment.name)[:8]}"
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)
