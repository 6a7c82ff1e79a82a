"""Goes through a home's start, in order, without starting Hermes."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.errors import Conflict, NotFound, SyncError
from sync_hermes.core.files import read_text
from sync_hermes.core.text import count_of, listed
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.plugin.rules.keepers.pinned import pinned_skills
from sync_hermes.hosts.plugin.rules.places import PLUGIN_NAME, Places
from sync_hermes.hosts.plugin.rules.remembered import entries_in
from sync_hermes.hosts.plugin.rules.seal import Seal, fault_in
from sync_hermes.hosts.rules.model_check import model_fault
from sync_hermes.hosts.rules.rules_file import Values, read_rules

_VARIABLE = re.compile(r"^[ \t]*(?:export[ \t]+)?\w+[ \t]*=", re.MULTILINE)


class Step(NamedTuple):
    name: str
    ok: bool
    detail: str


def boot(places: Places) -> list[Step]:
    """A step that fails does not hide the next."""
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
    """Hermes starts without the file. But one that `apply` wrote held the rules in force."""
    if not places.config.exists() and places.plugin.exists():
        raise NotFound(f"{places.config} is gone. Run `hermes setup`, then `rules apply`.")
    if not (fault := model_fault(Config(places.config).settings)):
        return "It names a model."
    rules, fault = read_rules(places), fault if places.config.exists() else "There is none yet"
    if not rules["gates.valid_model"]:
        raise Conflict(f"{fault}. Choose a model with `hermes model`.")
    return (
        f"{fault}. Once applied, the rules fall back to {rules['gates.fallback.model']}, if that "
        "has its key. `hermes model` chooses a model."
    )


def _env(places: Places) -> str:
    if not places.env.exists():
        return "There is none. Only a cron job needs one."
    return f"{count_of(len(_VARIABLE.findall(read_text(places.env))), 'variable')}."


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
    read_text(path)  # Refuses one that Hermes could not read either.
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
