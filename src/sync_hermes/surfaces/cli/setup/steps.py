"""The order of `setup`: all that may refuse comes before the first change."""

import sys
from contextlib import ExitStack

import typer

from sync_hermes.access.keys import digest_of
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, REVOKE_KEY
from sync_hermes.api.choices import RECORD_CHOICES, Recorded
from sync_hermes.api.client import Client
from sync_hermes.app.service import Service
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import fold, printable
from sync_hermes.hosts.connection import Connection
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.importing import show_recorded
from sync_hermes.surfaces.cli.interview import converse
from sync_hermes.surfaces.cli.setup import agents
from sync_hermes.surfaces.cli.setup.agent_key import Standing, standing_of
from sync_hermes.surfaces.cli.setup.agents import Agent
from sync_hermes.surfaces.cli.setup.ending import finish
from sync_hermes.surfaces.cli.setup.flags import Flags
from sync_hermes.surfaces.cli.setup.memory import Memory
from sync_hermes.surfaces.cli.setup.running import Running
from sync_hermes.surfaces.cli.setup.wishes import Wishes, settle

_NOT_FOR_A_SERVICE = (
    "SYNC_URL is set, and `setup` is for a store on this machine. To use that service, run "
    "`sync-hermes join LINK` with an invite, or `sync-hermes hermes install` with an agent key. "
    "Otherwise unset SYNC_URL."
)


def set_up(flags: Flags, may_ask: bool, as_json: bool) -> None:
    settings = Settings.from_environment()
    if settings.url:
        raise Invalid(_NOT_FOR_A_SERVICE)
    asks = may_ask and sys.stdin.isatty() and sys.stderr.isatty()
    last = Memory.kept_in(settings.home)
    running = Running(settings, flags.port, last)
    wishes = settle(flags, last, running.present, asks)
    agent, plan = wishes.agent, running.plan_for(wishes.keeping)
    standing = Standing()
    if agent:
        agent.check(running.url)
        standing = standing_of(agent.key(), wishes.person, settings, last)
        _clear_the_way(agent, standing, flags.replace, asks)

    with Service(settings) as service:
        # The import is the last thing that may refuse, and it is all or nothing.
        recorded = _import(service, wishes, flags.skip_bad, as_json)
        operator = service.as_operator()
        member = operator.call(ADD_MEMBER, team=wishes.team, person=wishes.person, role="owner")
        output.remark(f"You are {member.person}, an owner of the team {member.team}.")
        memory = Memory(
            person=member.person,
            team=member.team,
            agent=agent.kind if agent else "none" if wishes.wants_no_agent else None,
            folder=agent.folder if agent else None,
            keeping=wishes.keeping,
            port=running.port,
            keys=last.keys if last else {},
        )
        memory.keep_in(settings.home)
        running.bring_about(plan)
        if agent:
            _install(operator, agent, standing, member.person, running.url)
            memory.keys[digest_of(agent.key())] = fold(member.person)
            memory.keep_in(settings.home)
        if wishes.interview:
            output.remark("")
            converse(operator, member.person, flags.questions)
        finish(operator, memory, agent, running, recorded, flags.human_key, as_json)


def _clear_the_way(agent: Agent, standing: Standing, replace: bool, asks: bool) -> None:
    if standing.obstacle is None or replace:
        return
    connection = agent.host().connection()
    where = f" (at {connection.url})" if connection else ""
    fact = f"{agent.name} in {agent.folder} is set up {standing.obstacle}{where}."
    if not (asks and typer.confirm(printable(f"\n{fact} Replace that?"), err=True)):
        raise Conflict(f"{fact} Nothing was changed. Give --replace, or name another folder.")


def _import(service: Service, wishes: Wishes, skip_bad: bool, as_json: bool) -> Recorded | None:
    if (reading := wishes.reading) is None:
        return None
    with output.progress_bar() as progress:
        recorded = service.as_operator(progress).call(
            RECORD_CHOICES, team=wishes.team, choices=reading.rows, skip_bad=skip_bad
        )
    recorded.include(reading.bad_rows, reading.notes)
    if not as_json:
        show_recorded(recorded, as_json=False)
    return recorded


def _install(operator: Client, agent: Agent, standing: Standing, person: str, url: str) -> None:
    if standing.usable and agents.has(agent, Connection(url, agent.key())):
        return output.remark(f"{agent.name} in {agent.folder} is set up already.")
    with ExitStack() as on_failure:
        key = agent.key()
        if not standing.usable:
            issued = operator.call(CREATE_KEY, person=person, label=f"{agent.name}, by setup")
            key = issued.key
            on_failure.callback(_take_back, operator, agent, issued.key, issued.id)
        remarks = agent.install(Connection.checked(url, key))
        on_failure.pop_all()
    done = f"{agent.name} in {agent.folder} is set up. Restart it, if it is running."
    return output.remark("\n".join(filter(None, [done, standing.remark, *remarks])))


def _take_back(operator: Client, agent: Agent, key: str, key_id: str) -> None:
    """One that did reach the agent stays, for the next run to find."""
    if agent.key() != key:
        operator.call(REVOKE_KEY, id=key_id)
