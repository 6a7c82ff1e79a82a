"""Finds the Python behind a `hermes` command."""

import os
import re
import shutil
import subprocess
from pathlib import Path

_PYTHON = re.compile(r"python[\d.]*")
# As Hermes's installer writes its launcher, and pip one whose path is too long for a `#!` line.
_EXEC = re.compile(r"""^[ \t]*(?:''')?exec'?[ \t]+(?:"([^"$]+)"|'([^']+)'|(/\S+))""", re.MULTILINE)
_MOST_LAUNCHERS = 4


def python_of(command: Path) -> Path | None:
    """Never resolved, since a virtual environment is known by the path of its link."""
    for _ in range(_MOST_LAUNCHERS):
        if _PYTHON.fullmatch(command.name):
            return command if os.access(command, os.X_OK) else None
        if not (following := _started_by(command)):
            break
        command = following
    return None


def version_of(command: Path) -> str | None:
    """None where no Hermes is behind it."""
    if not (python := python_of(command)):
        return None
    ask = "import hermes_cli; print(hermes_cli.__version__)"
    asked = subprocess.run([python, "-Pc", ask], capture_output=True, text=True, timeout=60)
    return None if asked.returncode else asked.stdout.strip()[-40:]


def _started_by(command: Path) -> Path | None:
    try:
        with command.open("rb") as file:
            script = os.fsdecode(file.read(4096))
    except OSError:
        return None
    if not script.startswith("#!"):
        return None
    for word in script[2:].partition("\n")[0].split():
        if _PYTHON.fullmatch(Path(word).name):
            beside = command.resolve().with_name(Path(word).name)
            found = shutil.which(word) if os.sep in word or not beside.exists() else beside
            return Path(found) if found else None
    launch = _EXEC.search(script)
    return Path(launch[1] or launch[2] or launch[3]) if launch else None
