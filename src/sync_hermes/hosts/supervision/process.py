"""The service's process, whoever started it: its lock, its log, and how it is stopped."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sync_hermes.core.errors import Conflict
from sync_hermes.hosts.supervision.plan import command, whereabouts

STOP_SECONDS = 35  # The server gives open calls 30.

_LOCK_FILE = "service.pid"
_LARGEST_LOG = 5 << 20


def log_of(home: Path) -> Path:
    return home / "service.log"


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
    """Its process id. The lock is asked, since the id of a dead process is given out again."""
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
            env=inherited | whereabouts(home),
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


def wait_until(is_so: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not is_so():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _open_log(home: Path) -> int:
    log = log_of(home)
    if log.exists() and log.stat().st_size > _LARGEST_LOG:
        log.replace(log.with_suffix(".log.1"))
    return os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
