"""A newcomer's machine: an empty home, no agent, and no way to the real service manager."""

import json
import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import constants
from typer.testing import CliRunner

from sync_hermes.core.errors import SyncError
from sync_hermes.core.settings import Settings
from sync_hermes.hosts.supervision import lifecycle
from sync_hermes.surfaces.cli.main import command_line

_STAND_IN = Path(__file__).with_name("stand_in_manager.py")


@contextmanager
def empty_machine(folder, monkeypatch):
    """Gives the home. Set STAND_IN_FOR to systemctl or launchctl, for that one to answer."""
    home, programs = folder / "home", folder / "bin"
    home.mkdir()
    programs.mkdir()
    for name in ("systemctl", "launchctl"):
        run = shlex.join([sys.executable, "-IS", str(_STAND_IN), name])
        (programs / name).write_text(f'#!/bin/sh\nexec {run} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)  # The model is not fetched again.
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{Path(sys.executable).parent}")
    for name in [name for name in os.environ if name.startswith(("XDG_", "DBUS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(home)
    try:
        yield home
    finally:
        lifecycle.remove(Settings.from_environment().home)


def run(*arguments):
    """The command, in this process. A refusal is the result's `exception`."""
    done = CliRunner().invoke(command_line(), list(map(str, arguments)))
    if not isinstance(done.exception, SyncError | SystemExit | None):
        raise done.exception
    return done


def run_json(*arguments):
    done = run(*arguments, "--json")
    assert done.exit_code == 0, (done.output, done.exception)
    return json.loads(done.stdout)


def refusal(*arguments):
    done = run(*arguments)
    assert isinstance(done.exception, SyncError), done.output
    return str(done.exception)
