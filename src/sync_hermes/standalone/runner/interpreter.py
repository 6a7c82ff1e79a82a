"""Finds the Python behind a `hermes` command."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

_PYTHON = re.compile(r"python[\d.]*")
# The `exec` line in a launcher from Hermes's installer, or from pip if the path is too long for a
# `#!` line.
_EXEC = re.compile(r"""^[ \t]*(?:''')?exec'?[ \t]+(?:"([^"$]+)"|'([^']+)'|(/\S+))""", re.MULTILINE)
_MOST_LAUNCHERS = 4


class Install(NamedTuple):
    """A Hermes install. The newer installer uses a bare Python, with the `source` elsewhere."""

    python: Path  # Never resolved, since a virtual environment is known by the path of its link.
    source: Path | None = None

    @property
    def home(self) -> Path | None:
        """The Hermes home that contains this Python and its libraries, if there is one."""
        homes = (folder.parent for folder in self.python.parents if folder.name == "tools")
        return next((home for home in homes if (home / "installs").is_dir()), None)


def install_of(command: Path) -> Install | None:
    source = None
    for _ in range(_MOST_LAUNCHERS):
        if _PYTHON.fullmatch(command.name):
            return Install(command, source) if os.access(command, os.X_OK) else None
        if not (following := _started_by(command)):
            break
        if (folder := command.resolve().parent).match(".hermes/bin"):
            source = folder.parents[1] if (folder.parents[1] / "hermes_cli").is_dir() else None
        command = following
    return None


def version_of(command: Path) -> str | None:
    """Returns the Hermes version, or None if the command does not lead to a Hermes."""
    if not (install := install_of(command)):
        return None
    ask = "import sys; sys.path[:0] = sys.argv[1:]; import hermes_cli as it; print(it.__version__)"
    words = filter(None, (install.python, "-Pc", ask, install.source))
    asked = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=60)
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
