"""A server in a process of its own, with its log kept."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx2

from tests.support.ports import free_port


def wait_for(look, seconds=120):
    until = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.1)
    return found


def children_of(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


class Server:
    def __init__(self, process, port, printed):
        self.process, self.port, self._printed = process, port, printed
        self.url = f"http://127.0.0.1:{port}"

    def get(self, path, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx2.get(self.url + path, headers=headers, timeout=120)

    def status(self, path):
        """None when nothing listens."""
        with suppress(httpx2.TransportError):
            return self.get(path).status_code

    def workers(self):
        return [
            pid
            for pid in children_of(self.process.pid)
            if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
        ]

    def printed(self):
        return os.pread(self._printed.fileno(), 1 << 26, 0).decode()

    def log(self):
        """After the greeting, each line must be JSON."""
        printed = self.printed()
        whole_lines = printed[: printed.rfind("\n") + 1]
        _, brace, rest = whole_lines.partition("{")
        return [json.loads(line) for line in (brace + rest).splitlines()]

    def stop(self):
        """Gives its exit code."""
        self.process.terminate()
        return self.process.wait(120)


@contextmanager
def running(*arguments, env, port=None, program=("-m", "sync_hermes")):
    port = port or free_port()
    with TemporaryFile("a+b") as printed:
        process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments), "--port", str(port)],
            env={**os.environ, "SYNC_DATABASE_URL": "", **env, "SYNC_RATE_LIMIT": "0"},
            stderr=printed,
            start_new_session=True,
        )
        server = Server(process, port, printed)
        try:
            wait_for(lambda: server.status("/healthz") or process.poll() is not None)
            assert process.poll() is None, server.printed()
            yield server
        finally:
            server.stop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Workers that a failing test left.
            print(server.printed()[-20_000:])
