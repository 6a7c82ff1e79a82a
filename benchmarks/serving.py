"""The real server, for a benchmark to call."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "sync_hermes"]


@contextmanager
def serving(*words: str) -> Iterator[str]:
    command = [*COMMAND, *(words or ["serve"]), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield server.stderr.readline().split()[2].rstrip(",")
        finally:
            server.terminate()
