"""Manages the service's process, whoever started it: its lock, its log, starting and stopping."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from sync_hermes.core.errors import Conflict
from sync_hermes.core.retrying import wait_until
from sync_hermes.hosts.supervision.plan import command, launch_environment
from sync_hermes.hosts.supervision.units import Unit

UNIT_NAME = "sync-hermes"
STOP_SECONDS = 35  # The server gives open requests 30 seconds.

_LOCK_FILE = "service.pid"
_LARGEST_LOG = 5 << 20


def log_of(home: Path) -> Path:
    return home / "service.log"


def unit_for(home: Path) -> Unit:
    return Unit(
        name=UNIT_NAME,
        description="Sync Hermes",
        comment=(
            "Written by `sync-hermes service install`. Its settings are in SYNC_HOME/service.json."
        ),
        command=command(),
        environment=launch_environment(home),
        launchd_log=log_of(home),
        restart_seconds=5,
        stop_seconds=STOP_SECONDS,
    )


def become_the_service(home: Path) -> None:
    """Takes the lock until this process ends, and sends all that it prints to the log."""
    lock = os.open(home / _LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        os.lockf(lock, os.F_TLOCK, 0)
    except OSError:
        raise Conflict(f"The service of {home} is running already.") from None
    os.write(lock, f"{os.getpid():<20}".encode())
    log = _open_log(home)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())


def running_as(home: Path) -> int | None:
    """Returns the service's process id, or None. Tests the lock, since process ids are reused."""
    with suppress(FileNotFoundError), (home / _LOCK_FILE).open("r+") as lock:
        try:
            os.lockf(lock.fileno(), os.F_TEST, 0)
        except (BlockingIOError, PermissionError):
            return int(lock.read().strip() or 0) or None
    return None


def detach(home: Path) -> None:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SYNC_")}
    with os.fdopen(_open_log(home), "ab") as log:
        subprocess.Popen(
            command(),
            cwd=home,
            env=inherited | launch_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def stop(home: Path) -> None:
    for how in (signal.SIGTERM, signal.SIGKILL):
        if pid := running_as(home):
            with suppress(ProcessLookupError):
                os.kill(pid, how)
            wait_until(lambda: not running_as(home), STOP_SECONDS)


def _open_log(home: Path) -> int:
    log = log_of(home)
    if log.exists() and log.stat().st_size > _LARGEST_LOG:
        log.replace(log.with_suffix(".log.1"))
    return os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
