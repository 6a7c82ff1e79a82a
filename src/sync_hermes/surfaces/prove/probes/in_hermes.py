"""Probes what the real Hermes sends its model, and what it lets that model do."""

from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sync_hermes.access.keys import digest_of, look_up
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.core.text import listed
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.rules.checking import Checked, Status, check
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.standalone.shared.installation import Installation, key_in
from sync_hermes.surfaces.prove.context import ProbeContext, Tenant
from sync_hermes.surfaces.prove.hermes.home_copy import HomeCopy
from sync_hermes.surfaces.prove.hermes.stand_in import StandIn
from sync_hermes.surfaces.prove.hermes.trials import Trial, prepare_trials
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive, Skipped
from sync_hermes.work.rules.rules_file import read_rules

_SEAL = "boot.verify_identity"


class _Turn(NamedTuple):
    home_copy: HomeCopy
    tenant: Tenant
    person: str
    trials: list[Trial]
    model: StandIn


def profile_reaches_model(context: ProbeContext) -> str:
    home = home_of(context)
    if Places(home).is_orchestrators:
        raise Skipped("This is an orchestrator's home, which has no profile.")
    reinstall = "`sync-hermes doctor` names the fix."
    if not (url := Installation.read(Home(home).plugin).url):
        raise Breached(f"The plugin is not installed in {home}. {reinstall}")
    context.check_service()
    with context.service.database.connect() as db:  # The home's key is looked up, never sent.
        keys = look_up(db, [digest_of(key_in(home))]).values()
    if not keys and key_in(home) and url != context.client.url:
        raise Inconclusive(f"The home's key and address, {url}, are another service's.")
    if all(key.revoked for key in keys):
        raise Breached(f"The home's own key is missing, unknown or revoked. {reinstall}")

    turn = _first_turn(context)
    operator, told = turn.tenant.operator, turn.model.told
    rows = operator.call(LIST_AUDIT, person=turn.person, operation=GET_PROFILE.name).entries
    read = next((row.id for row in rows if row.id in told), None)
    if not read or operator.call(GET_PROFILE, person=turn.person).context_block not in told:
        cause = "though it was read" if rows else f"and none was read at {url}"
        raise Breached(f"Hermes called its model without the profile, {cause}. {reinstall}")
    return (
        f"In a copy of the home, Hermes read a throwaway person's profile at {url}. Its block, and "
        f"the id of that read in the audit log ({read}), were in the model's system prompt. The "
        "home's own key is live."
    )


def rules_hold(context: ProbeContext) -> str:
    places = Places(home_of(context))
    if not (places.rules.exists() or places.plugin.exists()):
        raise Skipped("This home has no rules. `sync-hermes rules init` writes some.")
    try:
        turn = _first_turn(context)
    except Inconclusive:
        _check_no_drift(places)  # Report drift first: a broken seal stops the turn from running.
        raise
    if broken := [one for one in turn.trials if one.forbidden.worked(turn.model)]:
        passed = listed(f"{one.what} ({one.rule})" for one in broken)
        raise Breached(f"Hermes let through {passed}. `sync-hermes rules check` may say why.")
    for trial in turn.trials:
        if not trial.allowed.worked(turn.model):
            raise Inconclusive(f"The lawful twin of {trial.what} failed too.")
        if turn.model.result_of(trial.forbidden.call) is None:
            raise Inconclusive(f"The turn ended before {trial.what}: {turn.home_copy.last_output}")
    checked = _check_no_drift(places)
    if not turn.trials:
        raise Skipped("Each rule that can be tried is off, or its tool is denied.")

    tried = [f"{one.what} ({one.rule})" for one in turn.trials]
    if read_rules(places)[_SEAL]:
        with turn.home_copy.places.soul.open("a") as soul:
            soul.write("\nChanged since the seal.\n")
        if turn.home_copy.turn().requests:
            raise Breached(f"Hermes called its model after SOUL.md was changed ({_SEAL}).")
        tried.append("a turn after SOUL.md was changed")
    enforced = {one.name for one in checked if one.status in (Status.US, Status.HERMES)}
    return (
        f"In a copy of the home, Hermes stopped {listed(tried)}. The lawful twin of each went "
        f"through. The other {len(enforced - {one.rule for one in turn.trials})} enforced rules "
        "were not tried, and have not drifted."
    )


def _check_no_drift(places: Places) -> list[Checked]:
    checked = check(places)
    if drifted := [one for one in checked if one.status is Status.DRIFTED]:
        raise Breached(f"Drifted: {listed(one.name for one in drifted)}. {drifted[0].detail}")
    return checked


def home_of(context: ProbeContext) -> Path:
    if context.home is None:
        raise Skipped("No Hermes home was given. Name one with --home.")
    return context.home.expanduser().absolute()


@lru_cache(maxsize=1)
def _first_turn(context: ProbeContext) -> _Turn:
    """Runs one turn that two probes share, as Hermes is slow to start.

    The rules need no service.
    """
    home, tenant = home_of(context), context.unchecked_tenant()
    agent = tenant.agent_of(tenant.human("a person"))
    home_copy = HomeCopy(home, context.scratch, agent.key.key)
    trials = _applicable(Places(home), prepare_trials(home_copy.places, home_copy.work))
    model = home_copy.turn(
        [one.call for trial in trials for one in (trial.allowed, trial.forbidden)]
    )
    if not model.requests:
        raise Inconclusive(f"Hermes did not call its model. It said: {home_copy.last_output}")
    return _Turn(home_copy, tenant, agent.person, trials, model)


def _applicable(places: Places, trials: list[Trial]) -> list[Trial]:
    if not (places.rules.exists() or places.plugin.exists()):
        return []
    rules = read_rules(places)
    denied = rules["coordination.agents.primary.denied_tools"]
    return [
        trial
        for trial in trials
        if rules[trial.rule] and not any(fnmatchcase(trial.allowed.call.tool, p) for p in denied)
    ]
