"""A command as a person runs it: at a terminal, where it may ask."""

import os
import pty
import subprocess
import sys


def at_a_terminal(*arguments, typed=(), env=None):
    """Gives what it showed. It must succeed, and a question past the typed lines ends it."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "".join(f"{line}\n" for line in typed).encode() + b"\x04")

    with os.fdopen(keyboard, "rb", buffering=0) as screen, os.fdopen(terminal, "wb") as own:
        done = subprocess.run(
            [sys.executable, "-m", "sync_hermes", *map(str, arguments)],
            stdin=own,
            stderr=own,
            stdout=subprocess.PIPE,
            env=os.environ | {"TERM": "dumb"} | (env or {}),
            timeout=240,
        )
        os.set_blocking(keyboard, False)
        shown = (b"".join(iter(lambda: screen.read(1 << 16), None)) + done.stdout).decode()

    assert done.returncode == 0, shown
    return shown
