"""Implements `rules boot`: checks each step of a home's startup, without starting Hermes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.errors import Conflict, NotFound, SyncError
from sync_hermes.core.files import read_text
from sync_hermes.core.text import count_of, listed
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.env_file import read_variables
from sync_hermes.hosts.rules.model_check import NO_MODEL, model_fault
from sync_hermes.hosts.rules.options import fallback_models
from sync_hermes.standalone.rules_plugin.memory_files import entries_in
from sync_hermes.standalone.rules_plugin.pins import pinned_skills
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME, Places
from sync_hermes.standalone.rules_plugin.seal import Seal, fault_in
from sync_hermes.work.rules.rules_file import Values, read_rules


class Step(NamedTuple):
    name: str
    ok: bool
    detail: str


def boot(places: Places) -> list[Step]:
    """Runs every step, even after one fails."""
    steps = [
        _step("config", lambda: _config(places)),
        _step("env", lambda: _env(places)),
        _step("pinned_skills", lambda: _pinned(places)),
        _step("memory", lambda: _remembered(places.memory)),
        _step("user", lambda: _remembered(places.user)),
        _step("identity", lambda: _identity(places, read_rules(places))),
    ]
    failed = [step.name for step in steps if not step.ok]
    return [*steps, _step("ready", lambda: _ready(places, failed))]


def _step(name: str, take: Callable[[], str]) -> Step:
    try:
        return Step(name, True, take())
    except (SyncError, OSError) as error:
        return Step(name, False, str(error))


def _config(places: Places) -> str:
    """A missing config.yaml is a fault only after `apply`, since that file enabled the rules."""
    if not places.config.exists() and places.plugin.exists():
        raise NotFound(f"{places.config} is gone. Run `hermes setup`, then `rules apply`.")
    settings = Config(places.config).settings
    if not (found := model_fault(settings)):
        return "It names a model."
    rules = read_rules(places)
    fault = found if places.config.exists() else "There is none yet"
    if not rules["gates.valid_model"]:
        raise Conflict(f"{fault}. Choose a model with `hermes model`.")
    if models := fallback_models(rules, settings):
        return (
            f"{fault}. Once applied, the rules fall back to {models[0]}, if that has its key. "
            "`hermes model` chooses a model."
        )
    if found != NO_MODEL:  # With none named, Hermes picks one itself.
        raise Conflict(f"{fault}, and there is no fallback. Choose a model with `hermes model`.")
    return f"{fault}, and there is no fallback. `hermes model` chooses a model."


def _env(places: Places) -> str:
    if not places.env.exists():
        return "There is none. Only a cron job needs one."
    if not (places.env.is_file() and os.access(places.env, os.R_OK)):
        raise Conflict(f"{places.env} cannot be read as a file.")
    return f"{count_of(len(read_variables(places.env)), 'variable')}."


def _pinned(places: Places) -> str:
    pinned = pinned_skills(places)
    if missing := [name for name, folder in pinned.items() if folder is None]:
        raise NotFound(
            f"Pinned, and gone: {listed(missing)}. Restore it, or `hermes curator unpin`."
        )
    return f"{listed(pinned)}." if pinned else "None is pinned."


def _remembered(path: Path) -> str:
    if not path.exists():
        return f"There is no {path.name} yet."
    read_text(path)  # Raises for a file that Hermes could not read either.
    return f"{count_of(len(entries_in(path)), 'entry', 'entries')}."


def _identity(places: Places, rules: Values) -> str:
    if not rules["boot.verify_identity"] and not places.seal.exists():
        return "The rules do not ask for a seal."
    if not (seal := Seal.read(places)):
        raise NotFound("It is not sealed. Read SOUL.md and the rules, and run `rules seal`.")
    fault = fault_in(places, was_sealed=True)
    if fault and (rules["boot.verify_identity"] or places.rules in seal.changed_in(places)):
        raise Conflict(fault)
    return "The rules do not ask for a seal." if fault else f"IDENTITY_HASH {seal.identity_hash}"


def _ready(places: Places, failed: list[str]) -> str:
    if failed:
        raise Conflict(f"Mend {listed(failed)}.")
    if Config(places.config).enables(PLUGIN_NAME) and places.rulebook.exists():
        return ""
    return "Hermes can start, but nothing holds it to the rules until you run `rules apply`."
