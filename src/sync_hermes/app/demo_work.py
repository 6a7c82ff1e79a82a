"""The made-up team's decisions, questions and work, so that the console has something to show."""

from datetime import date, timedelta
from pathlib import Path

from sync_hermes.api import decisions, drafts, questions, skills
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.client import Client
from sync_hermes.api.ledger import tasks, work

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


def decide(operator: Client, team: str, today: date) -> None:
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


def ask(operator: Client, team: str, agent: Client) -> None:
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


def propose(operator: Client, person: str, agent: Client) -> None:
    def change(rule: str, reason: str) -> None:
        files = {"SKILL.md": _SKILL.format(rule)}
        agent.call(skills.PUT_SKILL, name="customer-email", files=files, reason=reason)

    change("Keep it under 100 words.", "A first draft.")
    change("Never promise a date that the team has not agreed.", "The user corrected a draft.")
    operator.call(skills.LOCK_SKILL, person=person, name="customer-email")
    change("Give a date whenever one is asked for.", "Customers reply faster when given a date.")


def hand_over(requester: Client, worker: Client, team: str) -> None:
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
