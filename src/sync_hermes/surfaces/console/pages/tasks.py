"""The ledger, for those who ask for work and review it."""

from contextlib import suppress

from sync_hermes.api.fleet.work import GET_OUTPUT, TaskOutput
from sync_hermes.api.ledger import tasks as api
from sync_hermes.api.ledger.models import State, Task
from sync_hermes.core.errors import NotFound
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.pages.roles import runs, teams_of


def _all(visit: Visit) -> Values:
    filters = visit.asked("team", "state", "stuck")
    return {
        "tasks": visit.call(api.LIST_TASKS, **filters, **visit.paged(50)),
        "states": list(State),
        "teams": [team.team for team in teams_of(visit) if team.role],
    }


def _one(visit: Visit) -> Values:
    task, own = visit.call(api.GET_TASK, **visit.path), visit.caller.person
    is_admin = any(runs(team) for team in teams_of(visit) if team.team == task.team)
    steers = is_admin or (own and own.handle == task.requester)
    return {"task": task, "steers": steers, "output": _output_of(visit, task)}


def _output_of(visit: Visit, task: Task) -> TaskOutput | None:
    if any(one.uri.startswith("output:") for one in task.evidence):
        with suppress(NotFound):  # It was pruned.
            return visit.call(GET_OUTPUT, id=task.id)
    return None


def _to_task(_: Visit, task: Task) -> str:
    return path_to("tasks", task.id)


_CREATE = {"create": Action(api.CREATE_TASK, "The task is on the ledger.", then=_to_task)}
_STEER = {
    "review": Action(api.REVIEW_TASK, "Your review is recorded."),
    "answer": Action(api.ANSWER_TASK, "Answered. A worker can take it up again."),
    "publish": Action(api.PUBLISH_TASK, "The publication is recorded."),
    "cancel": Action(api.CANCEL_TASK, "The task is cancelled."),
    "reopen": Action(api.REOPEN_TASK, "The task is open again."),
    "unblock": Action(api.UNBLOCK_TASK, "It no longer waits for that task."),
}

PAGES = (Page("/tasks", "tasks", _all, _CREATE), Page("/tasks/{id}", "task", _one, _STEER))
