"""A command as a person runs it: at a terminal, where it may ask."""

import os
import pty
import select
import subprocess
import sys
import termios
import time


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


def answering(*arguments, answers, env=None):
    """Like `at_a_terminal`, for single keys: each pair's keys are typed once its text is shown.

    A text is sent with Enter where the terminal echoes, and a key once it has stopped echoing.
    """
    keyboard, terminal = pty.openpty()
    shown, seen, deadline = "", 0, time.monotonic() + 240
    with (
        os.fdopen(keyboard, "r+b", buffering=0) as screen,
        os.fdopen(terminal, "wb") as own,
        subprocess.Popen(
            [sys.executable, "-m", "sync_hermes", *map(str, arguments)],
            stdin=own,
            stdout=own,
            stderr=own,
            env=os.environ | {"TERM": "dumb", "COLUMNS": "200"} | (env or {}),
        ) as running,
    ):
        answers = list(answers)
        while time.monotonic() < deadline:
            has_ended = running.poll() is not None
            if select.select([screen], [], [], 0.02)[0]:
                shown += screen.read(1 << 16).decode(errors="replace")
            elif has_ended:
                break
            elif answers and answers[0][0] in shown[seen:]:
                echoes = bool(termios.tcgetattr(terminal)[3] & termios.ECHO)
                if echoes == answers[0][1].endswith("\n"):
                    seen = len(shown)
                    screen.write(answers.pop(0)[1].encode())
        running.kill()

    assert (running.returncode, answers) == (0, []), shown
    return shown
