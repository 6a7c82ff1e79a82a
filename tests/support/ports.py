"""Ports for servers that a test starts later, in another process.

A port that the system picked can be picked again for a parallel test before our server binds it,
and we would then talk to that test's server. So each pytest worker counts through its own range,
below the ports that the system hands out.
"""

import itertools
import os
from contextlib import suppress

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sockets import listen

_PER_WORKER = 1_000
_WORKER = int(os.getenv("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 20
_FIRST = 11_000 + _WORKER * _PER_WORKER
_counter = itertools.count(os.getpid())  # Two runs on one machine start at different ports.


def free_port():
    for _ in range(_PER_WORKER):
        port = _FIRST + next(_counter) % _PER_WORKER
        with suppress(Unavailable), listen("127.0.0.1", port):
            return port
    raise AssertionError(f"None of the {_PER_WORKER} ports from {_FIRST} is free.")
