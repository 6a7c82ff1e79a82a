"""A workflow is a plan of steps, started as one and shown as one. Each step is a task."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, model_validator

from sync_hermes.api.fields import Input, Line, Name, Output, Page, PathName, TeamHandle
from sync_hermes.api.ledger.models import State, TaskSummary, Terms
from sync_hermes.api.ledger.tasks import TASK_RULE, TEAM_RULE, Request
from sync_hermes.api.operation import Operation, Route


class Step(Terms):
    name: Name
    depends_on: Annotated[tuple[Name, ...], Field(max_length=200)] = Field(
        (), description="Names of other steps."
    )

    @model_validator(mode="before")
    @classmethod
    def _titled_by_name(cls, given: Any) -> Any:
        return {"title": given.get("name"), **given} if isinstance(given, dict) else given


class NewWorkflow(Request):
    title: Line
    steps: list[Step] = Field(min_length=1, max_length=500)


class WorkflowId(Input):
    id: PathName = Field(description="The workflow's id, such as w7.")


class WorkflowSummary(Output):
    id: str
    team: str
    title: str
    state: State = Field(description="The state of the step most in need of attention.")
    counts: dict[State, int]
    created_at: datetime


class WorkflowStep(TaskSummary):
    after: list[str] = Field(description="Names of the steps that it waits for.")


class Workflow(WorkflowSummary):
    steps: list[WorkflowStep]


class WorkflowQuery(Page):
    team: TeamHandle | None = None


class Workflows(Output):
    workflows: list[WorkflowSummary]
    total: int


START_WORKFLOW = Operation(
    "start_workflow",
    "Start a plan of steps with dependencies, all or none.",
    NewWorkflow,
    Workflow,
    TEAM_RULE,
    Route("POST", "/workflows"),
    tool=True,
    writes=True,
)
GET_WORKFLOW = Operation(
    "get_workflow",
    "One workflow, with the state of each step.",
    WorkflowId,
    Workflow,
    TASK_RULE,
    Route("GET", "/workflows/{id}"),
    tool=True,
)
LIST_WORKFLOWS = Operation(
    "list_workflows",
    "The workflows of the caller's teams, newest first.",
    WorkflowQuery,
    Workflows,
    TASK_RULE,
    Route("GET", "/workflows"),
)
CANCEL_WORKFLOW = Operation(
    "cancel_workflow",
    "Cancel every step that is not finished.",
    WorkflowId,
    Workflow,
    TASK_RULE,
    Route("POST", "/workflows/{id}/cancel"),
    tool=True,
    writes=True,
)

OPERATIONS = (START_WORKFLOW, GET_WORKFLOW, LIST_WORKFLOWS, CANCEL_WORKFLOW)
