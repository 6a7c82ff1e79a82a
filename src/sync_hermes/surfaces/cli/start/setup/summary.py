"""Ends `setup` by printing the profile, the doctor's checks, a sign-in link and next steps."""

import json
import shlex
from collections.abc import Iterator

from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.choices import Recorded
from sync_hermes.api.client import Client
from sync_hermes.api.profiles import GET_PROFILE, LOW_CONFIDENCE, Profile
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK
from sync_hermes.core.settings import Settings
from sync_hermes.hosts.doctor.findings import Finding, passed, warning
from sync_hermes.hosts.supervision import lifecycle
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.start import doctor
from sync_hermes.surfaces.cli.start.profile import show_block
from sync_hermes.surfaces.cli.start.setup.agents import Agent
from sync_hermes.surfaces.cli.start.setup.local_service import LocalService
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

_LINK_MINUTES = 15


def finish(
    operator: Client,
    saved: SavedSetup,
    agent: Agent | None,
    local_service: LocalService,
    recorded: Recorded | None,
    with_human_key: bool,
    as_json: bool,
) -> None:
    person = saved.person
    profile = operator.call(GET_PROFILE, person=person)
    if not as_json:
        output.say()
        show_block(profile)
        output.say()
    findings = doctor.collect_findings(_checks(agent, local_service, saved), as_json)
    link = operator.call(
        CREATE_LOGIN_LINK, person=person, url=local_service.url, minutes=_LINK_MINUTES
    )
    human_key = None
    if with_human_key:
        human_key = operator.call(CREATE_KEY, person=person, human=True, label="By setup").key
    status = lifecycle.status(Settings.from_environment().home)
    if as_json:
        facts = {
            **saved.model_dump(mode="json", include={"person", "team", "folder"}),
            "agent": agent.kind if agent else None,
            "url": local_service.url,
            "supervisor": status.supervisor,
            "imported": recorded.model_dump(mode="json") if recorded else None,
            "choices_count": profile.choices_count,
            "context_block": profile.context_block,
            "login_link": link.url,
            "human_key": human_key,
        }
        print(json.dumps(facts | doctor.summary(findings), indent=2))
    else:
        output.say(
            f"\nThis signs you in to the console, once, within {_LINK_MINUTES} minutes:", "bold"
        )
        output.say(f"  {link.url}")
        if human_key:
            output.say("\nYour human key. It is not shown again. Keep it from your agent:", "bold")
            output.say(f"  {human_key}")
        output.say("\nFrom here:", "bold")
        for words, purpose in _next_steps(profile, agent, local_service, status):
            output.say(f"  {output.command_name()} {words}    # {purpose}")
    doctor.raise_if_failed(findings)


def _checks(
    agent: Agent | None, local_service: LocalService, saved: SavedSetup
) -> Iterator[Finding]:
    """Runs the doctor's checks. A service that the user chose not to start is only a warning."""
    is_up = local_service.is_up
    start = (
        f"Start it with `sync-hermes serve --port {local_service.port}`, and run "
        "`sync-hermes doctor`."
    )
    not_started = warning("service", "It is not running, so the agent has no profile yet.", start)
    if agent:
        for finding in doctor.checks(agent.host()):
            is_expected = finding.name == "service" and saved.keeping == "none" and not is_up
            yield not_started if is_expected else finding
        return
    yield from doctor.local_store()
    yield passed("service", local_service.url) if is_up else not_started
    fix = "Run `sync-hermes setup` with --home DIR for Hermes, or --project DIR for Claude Code."
    yield warning("agent", "None is set up.", fix)


def _next_steps(
    profile: Profile, agent: Agent | None, local_service: LocalService, status: lifecycle.Status
) -> Iterator[tuple[str, str]]:
    person = shlex.quote(profile.person)
    if profile.model_confidence < LOW_CONFIDENCE:
        yield f"interview {person}", "adds to your profile"
    if not profile.principles:
        yield f'principle add {person} "..."', "states a rule that your agent is to go by"
    if agent:
        yield "doctor --live", f"asks {agent.name} a real question"
    yield f"login-link {person} --url {local_service.url}", "another way in"
    if status.supervisor:
        yield "service status", "or `remove`, to stop it"
