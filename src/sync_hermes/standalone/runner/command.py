"""Runs a plain command, without a shell, and kills all that it started when it ends."""

import os
import secrets
import selectors
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import NamedTuple

from .descendants import MARK, kill_marked

_POLL_SECONDS = 0.05


class Exit(NamedTuple):
    code: int | None  # None if it was cancelled.
    output: str  # The end of stdout and stderr, combined.


def run_command(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    given: bytes,
    most_bytes: int,
    cancel: threading.Event,
    on_output: Callable[[], None],
) -> Exit:
    mark, (lifeline, held) = secrets.token_hex(16), os.pipe()
    watchdog = [sys.executable, "-I", str(Path(__file__).with_name("watchdog.py")), str(lifeline)]
    try:
        with Popen(
            [*watchdog, *command],
            cwd=folder,
            env={**environment, MARK: mark},
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            pass_fds=[lifeline],
            start_new_session=True,
            bufsize=0,
        ) as process:
            threading.Thread(target=_feed, args=(process, given), daemon=True).start()
            try:
                output = _read(process, most_bytes, cancel, on_output)
            finally:
                kill_marked(mark)
    finally:
        os.close(lifeline)
        os.close(held)
    return Exit(None if cancel.is_set() else process.returncode, output.decode(errors="replace"))


def _feed(process: "Popen[bytes]", given: bytes) -> None:
    assert process.stdin
    with suppress(OSError, ValueError), process.stdin:  # The command need not read its input.
        while given:
            given = given[process.stdin.write(given) :]


def _read(
    process: "Popen[bytes]", most_bytes: int, cancel: threading.Event, on_output: Callable[[], None]
) -> bytes:
    """Reads until the process exits. A child process could keep the pipe open for longer."""
    assert process.stdout
    output, pipes = b"", selectors.PollSelector()
    pipes.register(process.stdout, selectors.EVENT_READ)
    while not cancel.is_set():
        has_exited = process.poll() is not None
        is_ready = pipes.select(0 if has_exited else _POLL_SECONDS)
        if chunk := os.read(process.stdout.fileno(), 1 << 20) if is_ready else b"":
            output = (output + chunk)[-most_bytes:]
            on_output()
        elif is_ready:
            cancel.wait(_POLL_SECONDS / 5)
        if has_exited:
            break
    return output
