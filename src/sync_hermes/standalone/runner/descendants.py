"""Finds and kills every process that a run started.

Killing the run's process group is not enough, since Hermes gives each command its own session. A
process belongs to the run if its environment has the run's mark, or if an ancestor's does. The shim
loads this file by its path, so it imports nothing of ours.
"""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MARK = "SYNC_RUN_MARK"

_MOST_ROUNDS = 50


def kill_marked(mark: str) -> None:
    """Stops all the processes before killing them, so none can fork or orphan a child meanwhile."""
    stopped: set[int] = set()
    for _ in range(_MOST_ROUNDS):
        if not (running := _marked(mark) - stopped):
            break
        _send(signal.SIGSTOP, running)
        stopped |= running
    _send(signal.SIGKILL, stopped)


def _send(number: int, pids: set[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _marked(mark: str) -> set[int]:
    processes, sought = list(_processes()), f"{MARK}={mark}".encode()
    found = {pid for pid, _, environment in processes if sought in environment}
    while children := {pid for pid, parent, _ in processes if parent in found} - found:
        found |= children
    return found - {os.getpid()}


def _processes() -> Iterator[tuple[int, int, bytes]]:
    """Yields the id, parent id and environment of each process."""
    if not Path("/proc/self/environ").exists():  # A Mac.
        listing = ["/bin/ps", "-AEww", "-o", "pid=,ppid=,command="]
        for line in subprocess.run(listing, capture_output=True, env={}).stdout.splitlines():
            with suppress(ValueError):
                pid, parent, rest = line.split(None, 2)
                yield int(pid), int(parent), rest
        return
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has ended, or is another user's.
            state = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            yield int(folder.name), int(state[1]), (folder / "environ").read_bytes()
