"""Runs the steps of `setup`. Every check that can fail comes before the first change."""

from contextlib import ExitStack
from pathlib import Path

import typer

from sync_hermes.access.keys import digest_of
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, REVOKE_KEY
from sync_hermes.api.choices import RECORD_CHOICES, Recorded
from sync_hermes.api.client import Client
from sync_hermes.app.service import Service
from sync_hermes.core.errors import Conflict, Invalid, SyncError
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import fold, printable
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.my_agent.consent import resolve_consent
from sync_hermes.surfaces.cli.my_agent.interview import run_interview
from sync_hermes.surfaces.cli.my_agent.learn_options import LearnOptions
from sync_hermes.surfaces.cli.my_agent.learn_steps import run_learn
from sync_hermes.surfaces.cli.my_agent.principles import review_waiting
from sync_hermes.surfaces.cli.my_agent.reflect import offer_to_reflect
from sync_hermes.surfaces.cli.start.import_report import show_recorded
from sync_hermes.surfaces.cli.start.setup import agents
from sync_hermes.surfaces.cli.start.setup.agent_key import KeyStatus, key_status_of
from sync_hermes.surfaces.cli.start.setup.agents import Agent
from sync_hermes.surfaces.cli.start.setup.answers import Answers, collect_answers
from sync_hermes.surfaces.cli.start.setup.flags import Flags
from sync_hermes.surfaces.cli.start.setup.local_service import LocalService
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup
from sync_hermes.surfaces.cli.start.setup.summary import finish

_NOT_FOR_A_SERVICE = (
    "SYNC_URL is set, and `setup` is for a store on this machine. To use that service, run "
    "`sync-hermes join LINK` with an invite, or `sync-hermes hermes install` with an agent key. "
    "Otherwise unset SYNC_URL."
)


def set_up(flags: Flags, may_ask: bool, as_json: bool) -> None:
    settings = Settings.from_environment()
    if settings.url:
        raise Invalid(_NOT_FOR_A_SERVICE)
    asks = may_ask and output.can_ask()
    last = SavedSetup.load(settings.home)
    local_service = LocalService(settings, flags.port, last)
    answers = collect_answers(flags, last, local_service.present, asks)
    agent, plan = answers.agent, local_service.plan_for(answers.service_mode)
    key_status, consent = KeyStatus(), Consent(reflect=flags.reflect, evaluate=flags.evaluate)
    if agent:
        agent.check(local_service.url)
        key_status = key_status_of(agent.key(), answers.person, settings, last)
        _confirm_replacement(agent, key_status, flags.replace, asks)
        earlier, is_hermes = agent.consent_given(local_service.url), agent.kind == "hermes"
        consent = consent if is_hermes else UNSAID
        consent = resolve_consent(
            consent, earlier, local_service.url, has_a_model=is_hermes, may_ask=asks
        )

    with Service(settings) as service:
        # The import is the last step that can reject its input, and it is all or nothing.
        recorded = _import(service, answers, flags.skip_bad, as_json)
        operator = service.as_operator()
        member = operator.call(ADD_MEMBER, team=answers.team, person=answers.person, role="owner")
        output.remark(f"You are {member.person}, an owner of the team {member.team}.")
        saved = SavedSetup(
            person=member.person,
            team=member.team,
            agent=agent.kind if agent else "none" if answers.wants_no_agent else None,
            folder=agent.folder if agent else None,
            keeping=answers.service_mode,
            port=local_service.port,
            keys=last.keys if last else {},
        )
        saved.save(settings.home)
        local_service.start(plan)
        if agent:
            _install(operator, agent, key_status, member.person, local_service.url, consent)
            saved.keys[digest_of(agent.key())] = fold(member.person)
            saved.save(settings.home)
        home = agent.folder if agent and agent.kind == "hermes" else None
        if answers.chats:
            _learn(operator, member.person, answers.chats, LearnOptions(home=home, asks=True))
        if answers.interview:
            output.remark("")
            run_interview(operator, member.person, flags.questions)
        if asks and recorded:
            offer_to_reflect(operator, member.person, home)
        if asks and not answers.chats:  # A review of drafts ends with one of principles.
            review_waiting(operator, member.person)
        finish(operator, saved, agent, local_service, recorded, flags.human_key, as_json)


def _confirm_replacement(agent: Agent, key_status: KeyStatus, replace: bool, asks: bool) -> None:
    if key_status.obstacle is None or replace:
        return
    connection = agent.host().connection()
    where = f" (at {connection.url})" if connection else ""
    fact = f"{agent.name} in {agent.folder} is set up {key_status.obstacle}{where}."
    if not (asks and typer.confirm(printable(f"\n{fact} Replace that?"), err=True)):
        raise Conflict(f"{fact} Nothing was changed. Give --replace, or name another folder.")


def _import(service: Service, answers: Answers, skip_bad: bool, as_json: bool) -> Recorded | None:
    if (reading := answers.reading) is None:
        return None
    with output.progress_bar() as progress:
        recorded = service.as_operator(progress).call(
            RECORD_CHOICES, team=answers.team, choices=reading.rows, skip_bad=skip_bad
        )
    recorded.include(reading.bad_rows, reading.notes)
    if not as_json:
        show_recorded(recorded, as_json=False)
    return recorded


def _install(
    operator: Client, agent: Agent, key_status: KeyStatus, person: str, url: str, consent: Consent
) -> None:
    if key_status.usable and agents.is_installed(agent, Connection(url, agent.key()), consent):
        return output.remark(f"{agent.name} in {agent.folder} is set up already.")
    with ExitStack() as on_failure:
        key = agent.key()
        if not key_status.usable:
            issued = operator.call(CREATE_KEY, person=person, label=f"{agent.name}, by setup")
            key = issued.key
            on_failure.callback(_revoke_unused_key, operator, agent, issued.key, issued.id)
        remarks = agent.install(Connection.checked(url, key), consent)
        on_failure.pop_all()
    done = f"{agent.name} in {agent.folder} is set up. Restart it, if it is running."
    return output.remark("\n".join(filter(None, [done, key_status.remark, *remarks])))


def _revoke_unused_key(operator: Client, agent: Agent, key: str, key_id: str) -> None:
    """Revokes a new key after a failed install, unless the agent has it for the next run."""
    if agent.key() != key:
        operator.call(REVOKE_KEY, id=key_id)


def _learn(operator: Client, person: str, chats: list[Path], options: LearnOptions) -> None:
    """A history that cannot be read does not stop `setup`, which has installed all else by now."""
    output.remark("")
    try:
        run_learn(operator, person, chats, options)
    except SyncError as error:
        output.remark(f"{error} `sync-hermes learn` tries again.")
