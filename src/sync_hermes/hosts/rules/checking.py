"""Implements `rules check`: reports whether each rule is in force, and what enforces it."""

import re
from enum import StrEnum
from typing import NamedTuple

from sync_hermes.core.text import count_of, listed
from sync_hermes.hosts.hermes import switches
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.rules import plugin_copy
from sync_hermes.hosts.rules.model_check import provider_fault
from sync_hermes.hosts.rules.options import fallback_models, options_for
from sync_hermes.standalone.rules_plugin.model_config import fallback_in
from sync_hermes.standalone.rules_plugin.places import PLUGIN_NAME, Places
from sync_hermes.standalone.rules_plugin.seal import fault_in
from sync_hermes.work.rules.catalog import CATALOG, By, Entry
from sync_hermes.work.rules.rules_file import Values, read_rules

_APPLY = "Run `sync-hermes rules apply`."
_NO_FALLBACK = "There is no fallback. Add one with `hermes fallback add`, or in `gates.fallback`."
_TOLD = re.compile(r"memory\..*|project\..*|.*\.scope|directives\.junie")  # They add to the prompt.


class Status(StrEnum):
    HERMES = "enforced by Hermes"
    US = "enforced by us"
    ADVICE = "advice only"
    DRIFTED = "drifted"
    OFF = "off"


class Checked(NamedTuple):
    name: str
    status: Status
    detail: str


_IN_FORCE = {By.HERMES: Status.HERMES, By.US: Status.US, By.ADVICE: Status.ADVICE}


def check(places: Places) -> list[Checked]:
    rules, config = read_rules(places), Config(places.config)
    unset = {
        option.rule: f"`{'.'.join(option.path)}` in config.yaml is not as the rule asks. {_APPLY}"
        for option in options_for(rules, config.settings)
        if option.set_in(config.settings) != option.value
    }
    rulebook = plugin_copy.rulebook_in(places)
    held = rulebook.values if rulebook else {}
    broken = _plugin_fault(places, config) or (None if rulebook else f"It has no rules. {_APPLY}")
    tells_nothing = switches.is_on(switches.IGNORE_RULES, places.env)

    def checked(entry: Entry) -> Checked:
        is_on = any(rules[name] for name in entry.switches)
        drift = unset.get(entry.name)
        if entry.by is not By.HERMES:
            is_stale = any(held.get(name) != rules[name] for name in _settings_of(entry, rules))
            drift = drift or (is_on and broken) or None
            if is_stale and not broken:
                drift = f"The plugin holds an earlier value. {_APPLY}"
        if is_on and tells_nothing and _TOLD.fullmatch(entry.name):
            drift = drift or f"{switches.IGNORE_RULES} in .env keeps it from the model. Remove it."
        if entry.name == "boot.verify_identity" and is_on:
            drift = drift or _seal_fault(places)
        if entry.name == "gates.valid_model" and is_on:
            drift = _fallback_fault(rules, config) or drift
            if not (drift or fallback_models(rules, config.settings)):
                return Checked(entry.name, Status.OFF, _NO_FALLBACK)
        if drift:
            return Checked(entry.name, Status.DRIFTED, drift)
        if is_on or entry.name == "coordination.orchestrator_enabled":  # Enforced when false too.
            return Checked(entry.name, _IN_FORCE[entry.by], entry.how)
        return Checked(entry.name, Status.OFF, "")

    # Leave out an empty list of denied tools, which nobody has switched off.
    every = map(checked, CATALOG)
    return [one for one in every if one.status is not Status.OFF or rules[one.name] != []]


def _settings_of(entry: Entry, rules: Values) -> list[str]:
    return [name for name in rules if name.startswith((*entry.switches, *entry.also))]


def _plugin_fault(places: Places, config: Config) -> str | None:
    if switches.is_on(switches.SAFE_MODE, places.env):
        return f"{switches.SAFE_MODE} in .env keeps every plugin from loading. Remove it."
    if not config.enables(PLUGIN_NAME):
        return f"The plugin {PLUGIN_NAME} is not enabled. {_APPLY}"
    if stale := plugin_copy.stale_files(places):
        which = listed(stale) if len(stale) < 3 else count_of(len(stale), "file")
        return f"The plugin differs from this release's, in {which}. {_APPLY}"
    return None


def _fallback_fault(rules: Values, config: Config) -> str | None:
    if not (fallback := fallback_in(rules)):
        return None
    fault = provider_fault(fallback["provider"], config.settings)
    return fault and f"`gates.fallback` {fault}. Mend it in rules.yaml. {_APPLY}"


def _seal_fault(places: Places) -> str | None:
    if not places.seal.exists():
        return "It is not sealed. Run `sync-hermes rules seal`."
    return fault_in(places, was_sealed=True)
