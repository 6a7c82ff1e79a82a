"""Loaded into the Hermes under test. It can reach the test's own ports and nothing else."""

import os
import re
import sys
from pathlib import Path

_PORTS = {int(port) for port in os.environ["ALLOWED_PORTS"].split()}

# An orchestrator's run has a relay, whose port is known only once the run's config is written.
_CONFIG = Path(os.environ.get("HERMES_HOME", ""), "config.yaml")
if _CONFIG.exists():
    _PORTS.update(map(int, re.findall(rb"http://127\.0\.0\.1:(\d+)/relay", _CONFIG.read_bytes())))


def _refuse_others(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError("the test allows no name look-ups")
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host, port = arguments[1][:2]
        if host != "127.0.0.1" or port not in _PORTS:
            raise OSError("the test allows its own ports only")


sys.addaudithook(_refuse_others)
