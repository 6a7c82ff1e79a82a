"""Loaded into the Hermes under test. It can reach the test's own ports and nothing else."""

import os
import sys

_PORTS = {int(port) for port in os.environ["ALLOWED_PORTS"].split()}


def _refuse_others(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError("the test allows no name look-ups")
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host, port = arguments[1][:2]
        if host != "127.0.0.1" or port not in _PORTS:
            raise OSError("the test allows its own ports only")


sys.addaudithook(_refuse_others)
