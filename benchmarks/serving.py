"""The real command and server, for a benchmark to call."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "sync_hermes"]


def command(*arguments: object, **env: str) -> str:
    words = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(words, env=os.environ | env, check=True, capture_output=True, text=True)
    return done.stdout.strip()


@contextmanager
def serving(*words: str) -> Iterator[str]:
    started = [*COMMAND, *(words or ["serve"]), "--port", "0"]
    with subprocess.Popen(started, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield server.stderr.readline().split()[2].rstrip(",")
        finally:
            server.terminate()
