"""Work from another tracker, one way."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.fields import AboutTeam, Input, Line, Moment, Name, Output, Text
from sync_hermes.api.ledger.models import BLOCKS, Priority, State
from sync_hermes.api.operation import Operation, Route
from sync_hermes.api.rules import PEOPLE, About, Role, Rule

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
    tasks: list[ForeignTask] = Field(min_length=1, max_length=MAX_TASKS, fail_fast=True)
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
    kept: list[str] = Field(description="Ids of those changed here, and so left as they are.")
    states: dict[State, int] = Field(description="Of these tasks, after the import.")
    links: int = Field(description="Between tasks that exist.")
    missing_links: list[LeftOutLink] = Field(description="To ids that neither side has.")
    cyclic_links: list[LeftOutLink] = Field(description="Each would have closed a cycle.")
    unmatched_assignees: list[str]


IMPORT_TASKS = Operation(
    "import_tasks",
    "Import another tracker's tasks, with their states, priorities and dependencies.",
    ForeignTasks,
    ImportReport,
    Rule(PEOPLE, About.TEAM, Role.ADMIN, founds_team=True),
    Route("POST", "/tasks/import", max_body=64 << 20),
    writes=True,
)

OPERATIONS = (IMPORT_TASKS,)
