"""Operations for those who ask for work, steer it and review it."""

import hashlib
import json
from typing import Annotated

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import ANYONE, About, CallerKind, Rule, Scope
from sync_hermes.api.fields import (
    AboutTeam,
    Name,
    Output,
    Page,
    PathName,
    PersonHandle,
    Remark,
    TeamHandle,
)
from sync_hermes.api.ledger.models import (
    AboutTask,
    Priority,
    Record,
    State,
    Task,
    TaskSummary,
    Terms,
    Verdict,
)
from sync_hermes.api.ledger.origins import Origin
from sync_hermes.api.operation import In, Operation, Route

TEAM_RULE = Rule(ANYONE, About.TEAM, scope=Scope.LEDGER)
TASK_RULE = Rule(ANYONE, About.CALLER, scope=Scope.LEDGER)


def task_action(
    name: str,
    path: str,
    summary: str,
    arguments: type[In],
    callers: frozenset[CallerKind] = ANYONE,
) -> Operation[In, Task]:
    """Defines an operation that changes one task and returns it."""
    rule = Rule(callers, About.CALLER, scope=Scope.LEDGER)
    route = Route("POST", f"/tasks/{{id}}/{path}")
    return Operation(name, summary, arguments, Task, rule, route, tool=True, writes=True)


class Request(AboutTeam):
    idempotency_key: Name | None = Field(
        None, description="Repeating a key in this team returns the first result."
    )
    origin: Origin | None = Field(None, description="In Hermes, the plugin fills this in.")

    def digest(self) -> str | None:
        """Hashes the request, to detect an idempotency key that is reused for a different one."""
        if self.idempotency_key is None:
            return None
        asked = self.model_dump(exclude={"team", "origin"}, exclude_defaults=True)
        return hashlib.sha256(
            json.dumps(asked, sort_keys=True, default=sorted).encode()
        ).hexdigest()


class NewTask(Terms, Request):
    depends_on: Annotated[tuple[PathName, ...], Field(max_length=200)] = ()


class TaskQuery(Page):
    team: TeamHandle | None = None
    state: State | None = None
    unfinished: bool = False
    stuck: bool = False
    priority: Priority | None = None
    requester: PersonHandle | None = None
    assignee: PersonHandle | None = None
    worker: PersonHandle | None = None
    jobs: bool = Field(False, description="For the operator: the service's own jobs instead.")


class Tasks(Output):
    tasks: list[TaskSummary]
    total: int
    counts: dict[State, int] = Field(
        description="Ignores the filters `state`, `unfinished` and `stuck`."
    )
    stuck: int = Field(description="How many of those are stuck.")


class Noted(AboutTask):
    note: Remark = ""


class Review(Noted):
    verdict: Verdict
    attempt: int | None = Field(None, description="The attempt you saw. 409 if it differs.")


class Assignment(AboutTask):
    assignee: PersonHandle | None = Field(None, description="If left out, any member may claim it.")


class NewPriority(AboutTask):
    priority: Priority


class Dependency(AboutTask):
    blocker: PathName = Field(description="The task that must be completed first.")


class Answer(AboutTask):
    answer: Remark = Field(min_length=1)


class Publication(AboutTask, Record):
    pass


class OperationalSummary(AboutTask):
    summary: Annotated[str, StringConstraints(min_length=1, max_length=500)]


CREATE_TASK = Operation(
    "create_task",
    "Put work on the team's ledger, for a worker to claim. Say what to do, not what was said.",
    NewTask,
    Task,
    TEAM_RULE,
    Route("POST", "/tasks"),
    tool=True,
    writes=True,
)
GET_TASK = Operation(
    "get_task",
    "One task: its state, evidence and history.",
    AboutTask,
    Task,
    TASK_RULE,
    Route("GET", "/tasks/{id}"),
    tool=True,
)
LIST_TASKS = Operation(
    "list_tasks",
    "The tasks of the caller's teams, newest first.",
    TaskQuery,
    Tasks,
    TASK_RULE,
    Route("GET", "/tasks"),
    tool=True,
)
REVIEW_TASK = task_action(
    "review_task", "review", "Approve, send back or reject work that another person did.", Review
)
PUBLISH_TASK = task_action(
    "publish_task", "publication", "Record where approved work was published.", Publication
)
ANSWER_TASK = task_action("answer_task", "answer", "Answer a worker's question.", Answer)
CANCEL_TASK = task_action("cancel_task", "cancel", "Cancel a task, and void its lease.", Noted)
REOPEN_TASK = task_action("reopen_task", "reopen", "Reopen a failed or cancelled task.", Noted)
ASSIGN_TASK = task_action("assign_task", "assignee", "Change who may claim a task.", Assignment)
PRIORITIZE_TASK = task_action(
    "prioritize_task", "priority", "Change a task's priority.", NewPriority
)
BLOCK_TASK = task_action("block_task", "block", "Make a task wait for another.", Dependency)
UNBLOCK_TASK = task_action("unblock_task", "unblock", "Remove a dependency.", Dependency)
SUMMARIZE_TASK = task_action(
    "summarize_task",
    "summary",
    "Attach a short operational summary. Never memory, and never the conversation.",
    OperationalSummary,
)

OPERATIONS = (
    CREATE_TASK,
    GET_TASK,
    LIST_TASKS,
    REVIEW_TASK,
    PUBLISH_TASK,
    ANSWER_TASK,
    CANCEL_TASK,
    REOPEN_TASK,
    ASSIGN_TASK,
    PRIORITIZE_TASK,
    BLOCK_TASK,
    UNBLOCK_TASK,
    SUMMARIZE_TASK,
)
