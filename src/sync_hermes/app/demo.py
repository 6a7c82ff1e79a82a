"""The made-up team that `demo` shows, with enough decisions and work to fill the console."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api import decisions, drafts, questions, skills
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, LIST_KEYS, REVOKE_KEY, IssuedKey
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.ledger import tasks, work
from sync_hermes.api.principles import ADD_PRINCIPLE, LIST_PRINCIPLES
from sync_hermes.api.profiles import GET_PROFILE, Profile
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK, LoginLink
from sync_hermes.app.service import InProcess, Service
from sync_hermes.core.clock import system_clock
from sync_hermes.core.progress import Progress
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices.readers import read_path

SAMPLE = Path(__file__).with_name("made_up_team.csv")
TEAM = "sample"
CONTRASTING = ("mara", "theo")
QUESTION = "A new hosting firm will give us 30% off if we commit for three years. Take it?"

_KEY_LABEL = "demo"
_LINK_MINUTES = 120
_PRINCIPLE = "Takes no step that has no way back, whatever it would save."
_READ_FROM = {
    "s2": "No safe way back, no migration",
    "s11": "we can't get them back",
    "s12": "you can't unpublish that",
}

MEETING = Path(__file__).with_name("made_up_meeting.txt")

# What was decided, its category, how many days ago, and how it turned out.
_DECISIONS = (
    ("Wait for the load test before shipping the new checkout.", "engineering", 120, "good"),
    ("Skip the trade fair, and put the money into search ads.", "money", 80, "mixed"),
    ("Try a four-day week for one quarter.", "people", 45, None),
)
_SKILL = """---
name: customer-email
description: How to write to a customer.
---
Answer the question in the first sentence.
{}
"""


def demo_settings(settings: Settings) -> Settings:
    """Returns settings for a separate store, so that made-up people never mix with real ones."""
    return replace(settings, home=settings.home / "demo", database_url=None)


def load_demo(settings: Settings, progress: Progress) -> tuple[list[Profile], IssuedKey]:
    """Imports the team. Returns two contrasting profiles, and an agent key for the first person."""
    person = CONTRASTING[0]
    with Service(settings) as service:
        operator = service.as_operator(progress)
        operator.call(RECORD_CHOICES, team=TEAM, choices=read_path(SAMPLE).rows)
        if not operator.call(LIST_PRINCIPLES, person=person).principles:
            evidence = [{"scenario": ref, "quote": quote} for ref, quote in _READ_FROM.items()]
            operator.call(ADD_PRINCIPLE, person=person, text=_PRINCIPLE, evidence=evidence)
        for key in operator.call(LIST_KEYS, person=person).keys:
            if key.label == _KEY_LABEL and not key.revoked_at:
                operator.call(REVOKE_KEY, id=key.id)
        profiles = [operator.call(GET_PROFILE, person=it, situation=QUESTION) for it in CONTRASTING]
        return profiles, operator.call(CREATE_KEY, person=person, label=_KEY_LABEL)


def open_console(settings: Settings, url: str) -> LoginLink:
    """Returns a login link for the first person, as the team's owner. The first run adds work."""
    person, colleague = CONTRASTING
    with Service(settings) as service:
        operator = service.as_operator()
        if not operator.call(decisions.QUERY_HISTORY, team=TEAM, standing="all").total:
            operator.call(ADD_MEMBER, team=TEAM, person=person, role="owner")
            agent = _agent_of(service, person)
            _add_decisions(operator, TEAM, system_clock().date())
            _add_question_and_draft(operator, TEAM, agent)
            _add_skill_proposal(operator, person, agent)
            _add_tasks(agent, _agent_of(service, colleague), TEAM)
        return operator.call(CREATE_LOGIN_LINK, person=person, url=url, minutes=_LINK_MINUTES)


def _agent_of(service: Service, person: str) -> Client:
    issued = service.as_operator().call(
        CREATE_KEY, person=person, scopes=["ledger"], label="sample"
    )
    [caller] = service.dispatcher.admit([Credentials(issued.key, "", "cli", "demo")])
    assert isinstance(caller, Caller), "a new key is admitted"
    return Client(InProcess(service.dispatcher, caller))


def _add_decisions(operator: Client, team: str, today: date) -> None:
    for text, category, days, outcome in _DECISIONS:
        day = today - timedelta(days=days)
        entered = operator.call(
            decisions.ENTER_DECISION, team=team, text=text, category=category, decided_on=day
        )
        if outcome:
            operator.call(decisions.TAG_OUTCOME, team=team, id=entered.id, outcome=outcome)
    transcript = MEETING.read_text(encoding="utf-8")
    operator.call(
        CAPTURE_DECISION, team=team, transcript=transcript, title="Weekly meeting", route="offline"
    )


def _add_question_and_draft(operator: Client, team: str, agent: Client) -> None:
    options = ("Raise them by a tenth", "Keep them for another year")
    operator.call(
        questions.ASK_TEAM, team=team, question="Do we raise our prices?", options=options
    )
    agent.call(
        drafts.FILE_DRAFT,
        question="Upgrade the database before the holidays?",
        options=("Upgrade now", "Wait until January"),
        choice="Wait until January",
        rationale="If it goes wrong, half of us are away. That is too big a risk.",
    )


def _add_skill_proposal(operator: Client, person: str, agent: Client) -> None:
    def change(rule: str, reason: str) -> None:
        files = {"SKILL.md": _SKILL.format(rule)}
        agent.call(skills.PUT_SKILL, name="customer-email", files=files, reason=reason)

    change("Keep it under 100 words.", "A first draft.")
    change("Never promise a date that the team has not agreed.", "The user corrected a draft.")
    operator.call(skills.LOCK_SKILL, person=person, name="customer-email")
    change("Give a date whenever one is asked for.", "Customers reply faster when given a date.")


def _add_tasks(requester: Client, worker: Client, team: str) -> None:
    def claimed(title: str) -> dict[str, str | None]:
        task = requester.call(tasks.CREATE_TASK, team=team, title=title)
        return {"id": task.id, "lease": worker.call(work.CLAIM_TASK).lease}

    held = claimed("Load-test the new checkout")
    result = "It holds 400 orders a minute, with no errors."
    worker.call(work.ADD_TASK_EVIDENCE, **held, kind="test", uri="load-test.html", summary=result)
    worker.call(work.SUBMIT_TASK, **held)
    held = claimed("Move the backups to the new region")
    worker.call(work.FAIL_TASK, **held, error="The new region has no quota left.", permanent=True)
    requester.call(tasks.CREATE_TASK, team=team, title="Cut the pricing page down to three plans")
