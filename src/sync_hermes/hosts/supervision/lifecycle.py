"""Installs, inspects and removes the background service of one store."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from sync_hermes import __version__
from sync_hermes.core.errors import Conflict, Invalid, Unavailable
from sync_hermes.core.files import replace_file
from sync_hermes.core.retrying import wait_until
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import one_line
from sync_hermes.hosts.supervision import port, process
from sync_hermes.hosts.supervision.launchd import Launchd
from sync_hermes.hosts.supervision.manager import Manager
from sync_hermes.hosts.supervision.plan import Plan, carried
from sync_hermes.hosts.supervision.systemd import Systemd

IS_POSSIBLE = os.name == "posix"

_START_SECONDS = 120
_MANAGERS: dict[str, Manager] = {one.name: one for one in (Launchd(), Systemd())}
_IN_BACKGROUND = "Nothing starts it after a crash or a reboot: run this again then."


class Status(NamedTuple):
    running: bool
    url: str | None = None
    supervisor: str | None = None  # None where nothing is installed.
    pid: int | None = None
    unit: str | None = None
    log: str | None = None


def available_manager() -> Manager | None:
    found = (one for one in _MANAGERS.values() if IS_POSSIBLE and one.is_available())
    return next(found, None)


def prepare(settings: Settings, number: int, at_login: bool, public_url: str | None) -> Plan:
    """Validates an install without changing anything. A `public_url` of None keeps the last one."""
    if not IS_POSSIBLE:
        raise Invalid("On this system, run `sync-hermes serve` in a terminal of its own.")
    home, before = settings.home, Plan.load(settings.home)
    environment = carried(settings, before)
    manager = None
    if at_login:  # Keep the earlier manager even if this shell cannot reach it.
        manager = available_manager() or _MANAGERS.get(before.supervisor if before else "")
    if manager and manager.unit.exists() and not manager.serves(home):
        raise Conflict(
            f"{manager.unit} runs another store's service, or was not written by this command. "
            "Remove it (`sync-hermes service remove`, with its SYNC_HOME), or run this one in "
            "the background."
        )
    if not holds(home, number):
        if port.is_served(settings, number):
            raise Conflict(
                f"A `sync-hermes serve` of this store holds port {number}. Stop it first."
            )
        port.check_is_free(number)
    if public_url is None and before:
        public_url = before.public_url
    return Plan(
        supervisor=manager.name if manager else "background",
        port=number,
        public_url=public_url or None,
        python=sys.executable,
        release=__version__,
        environment=environment,
    )


def holds(home: Path, number: int) -> bool:
    plan = Plan.load(home)
    return bool(plan and plan.port == number and process.running_as(home))


def is_in_force(home: Path, plan: Plan) -> bool:
    manager = _MANAGERS.get(plan.supervisor)
    has_unit = manager is None or manager.serves(home)
    return has_unit and Plan.load(home) == plan and status(home).running


def start(home: Path, plan: Plan) -> None:
    """Replaces any running service, and returns once the new one answers."""
    manager = _MANAGERS.get(plan.supervisor)
    if manager and not manager.is_available():
        raise Unavailable(
            f"{manager.name} runs the service, and this shell cannot reach it. Use a login "
            "session, or `sync-hermes service install --background`."
        )
    unit = manager.text_for(home) if manager else ""  # May raise, so do it before stopping.
    _stop(home)
    plan.save(home)
    log = process.log_of(home)
    log.touch(mode=0o600)
    size = log.stat().st_size
    if manager:
        replace_file(manager.unit, unit)
        manager.start()
    else:
        process.detach(home)

    def has_ended() -> bool:
        is_written = log.exists() and log.stat().st_size not in (0, size)
        return is_written and not process.running_as(home)

    wait_until(lambda: has_ended() or status(home).running, _START_SECONDS)
    if has_ended():
        written = log.read_bytes()[size:] or log.read_bytes()  # The log may have been rotated.
        said = one_line(written.decode(errors="replace"))[-600:]
        raise Unavailable(f"The service ended as it started. {log} says: {said}")
    if not status(home).running:
        raise Unavailable(
            f"The service has not answered in {_START_SECONDS} s. See {log}, and "
            "`sync-hermes service status`."
        )


def promise_of(plan: Plan) -> str:
    manager = _MANAGERS.get(plan.supervisor)
    return manager.promise if manager else _IN_BACKGROUND


def status(home: Path) -> Status:
    plan = Plan.load(home)
    if plan is None:
        return Status(running=False)
    pid, manager = process.running_as(home), _MANAGERS.get(plan.supervisor)
    return Status(
        running=bool(pid) and port.answers(plan.port),
        url=plan.url,
        supervisor=plan.supervisor,
        pid=pid,
        unit=str(manager.unit) if manager and manager.serves(home) else None,
        log=str(process.log_of(home)),
    )


def remove(home: Path) -> bool:
    """Removes the service, and returns whether there was one. The store and the log stay."""
    had_unit = IS_POSSIBLE and _stop(home)
    return Plan.forget(home) or had_unit


def _stop(home: Path) -> bool:
    ours = [one for one in _MANAGERS.values() if one.serves(home)]
    for manager in ours:
        manager.remove()
    process.stop(home)
    return bool(ours)
