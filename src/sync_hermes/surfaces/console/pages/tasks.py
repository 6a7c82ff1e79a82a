"""The task ledger, for the people who request work and review it."""

from contextlib import suppress

from sync_hermes.api.fleet.work import GET_OUTPUT, TaskOutput
from sync_hermes.api.ledger import tasks as api
from sync_hermes.api.ledger.models import State, Task
from sync_hermes.core.errors import NotFound
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.roles import is_admin_of, teams_of
from sync_hermes.surfaces.console.subjects import Subject


def _all(visit: Visit) -> Values:
    filters = visit.asked("team", "state", "stuck")
    return {
        "tasks": visit.call(api.LIST_TASKS, **filters, **visit.paged(50)),
        "states": list(State),
        "teams": [team.team for team in teams_of(visit) if team.role],
    }


def _one(visit: Visit) -> Values:
    task, own = visit.call(api.GET_TASK, **visit.path), visit.caller.person
    is_admin = any(is_admin_of(team) for team in teams_of(visit) if team.team == task.team)
    may_manage = is_admin or (own and own.handle == task.requester)
    return {"task": task, "may_manage": may_manage, "output": _output_of(visit, task)}


def _output_of(visit: Visit, task: Task) -> TaskOutput | None:
    if any(one.uri.startswith("output:") for one in task.evidence):
        with suppress(NotFound):  # The output may have been pruned.
            return visit.call(GET_OUTPUT, id=task.id)
    return None


def _facts(task: Task) -> Values:
    said = "its question" if task.state is State.NEEDS_INPUT else "its latest word"
    return {
        "its state": (task.id, task.state, task.cause, task.changed_at),
        said: task.detail,
        "its attempt": task.attempt,
        "its evidence": task.evidence,
    }


def _to_task(_: Visit, task: Task) -> str:
    return path_to("tasks", task.id)


_TASK = Subject("task", api.GET_TASK, Task, _facts)
_CREATE = {
    "create": Action(api.CREATE_TASK, "The task is on the ledger.", then=_to_task, on=NOTHING_SHOWN)
}
_MANAGE = {
    "review": Action(api.REVIEW_TASK, "Your review is recorded.", on=_TASK),
    "answer": Action(api.ANSWER_TASK, "Answered. A worker can take it up again.", on=_TASK),
    "publish": Action(api.PUBLISH_TASK, "The publication is recorded.", on=_TASK),
    "cancel": Action(api.CANCEL_TASK, "The task is cancelled.", on=_TASK),
    "reopen": Action(api.REOPEN_TASK, "The task is open again.", on=_TASK),
    "unblock": Action(api.UNBLOCK_TASK, "It no longer waits for that task.", on=_TASK),
}

PAGES = (Page("/tasks", "tasks", _all, _CREATE), Page("/tasks/{id}", "task", _one, _MANAGE))
