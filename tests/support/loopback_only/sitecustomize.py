"""Loaded into the Hermes under test. It can reach the test's own ports and nothing else."""

import atexit
import gc
import os
import re
import ssl
import sys
from pathlib import Path

_PORTS = {int(port) for port in os.environ["ALLOWED_PORTS"].split()}

# An orchestrator's run has a relay, whose port is known only once the run's config is written.
_CONFIG = Path(os.environ.get("HERMES_HOME", ""), "config.yaml")
if _CONFIG.exists():
    _PORTS.update(map(int, re.findall(rb"http://127\.0\.0\.1:(\d+)/relay", _CONFIG.read_bytes())))


def _refuse_others(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] == "api.github.com":
        # Hermes looks there for any skill first, and after a network's error it sleeps and retries.
        raise RuntimeError("the test allows no name look-ups")
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError("the test allows no name look-ups")
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host, port = arguments[1][:2]
        if host != "127.0.0.1" or port not in _PORTS:
            raise OSError("the test allows its own ports only")


def _trust_the_first(context, cafile=None, capath=None, cadata=None):
    """Hermes reads the whole bundle a dozen times in a run, and has no HTTPS server in reach."""
    if cafile:
        cadata = re.search("-+BEGIN.+?END CERTIFICATE-+", Path(cafile).read_text("utf-8"), re.S)[0]
    _trust(context, None, capath, cadata)


sys.addaudithook(_refuse_others)

_trust, ssl.SSLContext.load_verify_locations = (
    ssl.SSLContext.load_verify_locations,
    _trust_the_first,
)
# A run is short, so looking for cycles, as it starts and as it ends, frees nothing of use.
gc.set_threshold(200_000)
atexit.register(gc.freeze)
