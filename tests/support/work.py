"""The usual steps with a task."""

from sync_hermes.api.ledger.tasks import CREATE_TASK, GET_TASK, REVIEW_TASK
from sync_hermes.api.ledger.work import CLAIM_TASK, SUBMIT_TASK

EVIDENCE = {"kind": "test", "uri": "https://ci.example.com/7", "summary": "All green."}
PLAN = {
    "title": "Release",
    "steps": [
        {"name": "ship", "title": "Ship it", "depends_on": ["test", "docs"]},
        {"name": "test", "title": "Test it", "depends_on": ["build"]},
        {"name": "docs", "title": "Write it up", "depends_on": ["build"]},
        {"name": "build", "title": "Build it"},
    ],
}


def create(client, title="Do it", team="crew", **terms):
    return client.call(CREATE_TASK, team=team, title=title, **terms)


def claim(client, task=None, **query):
    claimed = client.call(CLAIM_TASK, task=task and task.id, **query)
    return claimed.task, claimed.lease


def do(worker, task, note=""):
    """Claims it, and submits it with evidence."""
    _, lease = claim(worker, task)
    return worker.call(SUBMIT_TASK, id=task.id, lease=lease, evidence=[EVIDENCE], note=note)


def review(reviewer, task, verdict="approved", note=""):
    return reviewer.call(REVIEW_TASK, id=task.id, verdict=verdict, note=note)


def now(client, task):
    return client.call(GET_TASK, id=task.id)


def standing(client, task):
    task = now(client, task)
    return task.state, task.cause
