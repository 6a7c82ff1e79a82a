"""Runs a host's own command for one question."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.hosts.hermes.home import Home

_SECONDS = 900  # A local model on a laptop may need minutes for the first prompt.


def run_hermes(
    home: Home, arguments: Sequence[str], given: str = ""
) -> subprocess.CompletedProcess[str]:
    """Runs `hermes` in exactly this home, whichever profile is active."""
    folder = home.folder.absolute()
    profile = [] if home.active() == home else ["--profile", "default"]
    environment = {"HERMES_HOME": str(folder)}
    return run_host("hermes", [*profile, *arguments], folder, environment, given=given)


def run_host(
    program: str,
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: int = _SECONDS,
    given: str = "",
) -> subprocess.CompletedProcess[str]:
    path = shutil.which(program)
    if path is None:
        raise Unavailable(f"`{program}` is not on the PATH. Add its folder, and try again.")
    # Drop SYNC_ variables, so the run uses what was installed and not this shell's settings.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SYNC_")}
    try:
        done = subprocess.run(
            [path, *arguments],
            cwd=folder,
            env={**inherited, **environment},
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"`{program}` gave no answer in {seconds} s. Check its model.") from None
    if done.returncode:
        said = shorten((done.stdout + done.stderr)[-300:], 300)
        raise Unavailable(f"`{program}` failed: {said} Check that it can chat by itself.")
    return done
