"""Starts a child in its own process group, and talks to it within time and size limits."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_LOG_BYTES = 16_000
_LINE_BYTES = 32 << 20
_POLL_SECONDS = 0.05


class Child:
    """The pipes to a child. `on_line` gets each line of output, and returns any bytes to reply."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", order: bytes, on_line: Callable[[bytes], bytes]
    ) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.log = self._partial_line = b""
        self._unsent, self._on_line = order, on_line
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        os.set_blocking(self._input, False)
        self._pipes = selectors.PollSelector()
        self._pipes.register(self._input, selectors.EVENT_WRITE)
        self._pipes.register(self._output, selectors.EVENT_READ)
        self._pipes.register(process.stderr, selectors.EVENT_READ)

    @property
    def has_ended(self) -> bool:
        return self._output not in self._pipes.get_map()

    def communicate(self, until: float, cancel: threading.Event) -> None:
        """Returns when the child ends, `time.monotonic()` passes `until`, or `cancel` is set."""
        while not (self.has_ended or cancel.is_set() or time.monotonic() >= until):
            for pipe, _ in self._pipes.select(_POLL_SECONDS):
                if not (self._send() if pipe.fd == self._input else self._receive(pipe.fd)):
                    self._pipes.unregister(pipe.fd)

    def _send(self) -> bool:
        """Writes pending input. The pipe stays open, which tells the child that we are alive."""
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            return False
        return bool(self._unsent)

    def _receive(self, pipe: int) -> bool:
        chunk = os.read(pipe, 1 << 16)
        if pipe == self._output:
            *lines, self._partial_line = (self._partial_line + chunk)[-_LINE_BYTES:].split(b"\n")
            self._unsent += b"".join(map(self._on_line, lines))
            if self._unsent and self._input not in self._pipes.get_map():
                self._pipes.register(self._input, selectors.EVENT_WRITE)
        else:
            self.log = (self.log + chunk)[-_LOG_BYTES:]
        return bool(chunk)


@contextmanager
def started(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            # Kill before waiting for the child, while its process id cannot have been reused.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
