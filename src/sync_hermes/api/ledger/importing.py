"""Imports tasks from another tracker. Nothing is synced back."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import PEOPLE, About, Role, Rule
from sync_hermes.api.fields import AboutTeam, Input, Line, Moment, Name, Output, Text
from sync_hermes.api.ledger.models import BLOCKS, Priority, State
from sync_hermes.api.operation import Operation, Route

MAX_TASKS = 50_000


class ForeignLink(Input):
    to: Name = Field(description="The id, in the other tracker, of the task that it depends on.")
    kind: Name = BLOCKS


class ForeignTask(Input):
    id: Name
    title: Line
    description: Text = ""
    state: Literal[
        State.OPEN, State.BLOCKED, State.RUNNING, State.COMPLETED, State.FAILED, State.CANCELLED
    ]
    status: Name = Field(description="The other tracker's word for that state.")
    priority: Priority = 2
    assignee: Name | None = Field(None, description="Kept if a member has that handle.")
    created_at: Moment | None = None
    links: Annotated[tuple[ForeignLink, ...], Field(max_length=1_000)] = ()


class ForeignTasks(AboutTeam):
    source: Annotated[str, StringConstraints(pattern=r"^[\w .-]{1,60}$")] = Field(
        description="Names the tracker, so that a second run finds its tasks."
    )
    tasks: list[ForeignTask] = Field(min_length=1, max_length=MAX_TASKS)
    dry_run: bool = False


class LeftOutLink(Output):
    task: str
    to: str
    kind: str


class ImportReport(Output):
    dry_run: bool
    tasks: int
    added: int
    updated: int
    unchanged: int
    kept: list[str] = Field(
        description="Ids of tasks that were changed here, and so were left as they are."
    )
    states: dict[State, int] = Field(
        description="How many of these tasks are in each state, after the import."
    )
    links: int = Field(description="How many links join tasks that exist.")
    missing_links: list[LeftOutLink] = Field(description="Links to ids that neither tracker has.")
    cyclic_links: list[LeftOutLink] = Field(
        description="Links left out because they would close a cycle."
    )
    unmatched_assignees: list[str]


IMPORT_TASKS = Operation(
    "import_tasks",
    "Import another tracker's tasks, with their states, priorities and dependencies.",
    ForeignTasks,
    ImportReport,
    Rule(PEOPLE, About.TEAM, Role.ADMIN, creates_team=True),
    Route("POST", "/tasks/import", max_body=64 << 20),
    writes=True,
)

OPERATIONS = (IMPORT_TASKS,)
