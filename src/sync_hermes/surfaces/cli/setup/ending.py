"""How `setup` ends: the profile, the doctor's checks, a way into the console, what is next."""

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
from sync_hermes.hosts.supervision import keeping
from sync_hermes.surfaces.cli import doctor, output
from sync_hermes.surfaces.cli.profiles import show_block
from sync_hermes.surfaces.cli.serving import own_command
from sync_hermes.surfaces.cli.setup.agents import Agent
from sync_hermes.surfaces.cli.setup.memory import Memory
from sync_hermes.surfaces.cli.setup.running import Running

_LINK_MINUTES = 15


def finish(
    operator: Client,
    memory: Memory,
    agent: Agent | None,
    running: Running,
    recorded: Recorded | None,
    with_human_key: bool,
    as_json: bool,
) -> None:
    person = memory.person
    profile = operator.call(GET_PROFILE, person=person)
    if not as_json:
        output.say()
        show_block(profile)
        output.say()
    findings = doctor.gathered(_checks(agent, running, memory), as_json)
    link = operator.call(CREATE_LOGIN_LINK, person=person, url=running.url, minutes=_LINK_MINUTES)
    human_key = None
    if with_human_key:
        human_key = operator.call(CREATE_KEY, person=person, human=True, label="By setup").key
    status = keeping.status(Settings.from_environment().home)
    if as_json:
        facts = {
            **memory.model_dump(mode="json", include={"person", "team", "folder"}),
            "agent": agent.kind if agent else None,
            "url": running.url,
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
        for words, purpose in _next_steps(profile, agent, running, status):
            output.say(f"  {own_command()} {words}    # {purpose}")
    doctor.refuse_if_broken(findings)


def _checks(agent: Agent | None, running: Running, memory: Memory) -> Iterator[Finding]:
    """A service that was not wanted yet is no failure."""
    answers = running.answers
    start = (
        f"Start it with `sync-hermes serve --port {running.port}`, and run `sync-hermes doctor`."
    )
    not_started = warning("service", "It is not running, so the agent has no profile yet.", start)
    if agent:
        for finding in doctor.checks(agent.host()):
            is_expected = finding.name == "service" and memory.keeping == "none" and not answers
            yield not_started if is_expected else finding
        return
    yield from doctor.local_store()
    yield passed("service", running.url) if answers else not_started
    fix = "Run `sync-hermes setup` with --home DIR for Hermes, or --project DIR for Claude Code."
    yield warning("agent", "None is set up.", fix)


def _next_steps(
    profile: Profile, agent: Agent | None, running: Running, status: keeping.Status
) -> Iterator[tuple[str, str]]:
    person = shlex.quote(profile.person)
    if profile.model_confidence < LOW_CONFIDENCE:
        yield f"interview {person}", "adds to your profile"
    if agent:
        yield "doctor --live", f"asks {agent.name} a real question"
    yield f"login-link {person} --url {running.url}", "another way in"
    if status.supervisor:
        yield "service status", "or `remove`, to stop it"
