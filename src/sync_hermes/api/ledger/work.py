"""Operations for workers. A worker is identified by its key."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from sync_hermes.api.access_rules import ANY_KEY, About, Rule, Scope
from sync_hermes.api.fields import (
    AboutTeam,
    Input,
    Line,
    Name,
    Output,
    Page,
    PathName,
    Remark,
    TeamHandle,
)
from sync_hermes.api.ledger.models import AboutTask, Capabilities, NewEvidence, Task
from sync_hermes.api.ledger.tasks import TEAM_RULE, task_action
from sync_hermes.api.operation import Operation, Route

LeaseSeconds = Annotated[int, Field(ge=1, le=86_400)]


class Health(StrEnum):
    HEALTHY = "healthy"
    UNHEALTHY = "unhealthy"
    DRAINING = "draining"


class Registration(Input):
    capabilities: Capabilities = frozenset()


class HealthReport(Input):
    health: Health
    note: Line | None = None


class Worker(Output):
    key_id: str
    person: str
    capabilities: list[str]
    health: Health
    note: str | None
    reported_at: datetime


class WorkerQuery(AboutTeam, Page):
    pass


class Workers(Output):
    workers: list[Worker]
    total: int


class ClaimQuery(Input):
    lease_seconds: LeaseSeconds = 300
    team: TeamHandle | None = Field(None, description="Only this team's tasks.")
    task: PathName | None = Field(None, description="Only this task.")


class Claim(Output):
    task: Task | None
    lease: str | None
    why_not: str | None = Field(None, description="Why there is no task.")


class Leased(AboutTask):
    lease: Name = Field(description="From the claim.")


class Heartbeat(Leased):
    lease_seconds: LeaseSeconds | None = Field(None, description="By default, as claimed.")


class FiledEvidence(Leased, NewEvidence):
    pass


class Submission(Leased):
    note: Remark = Field("", description="The result, in brief.")
    evidence: Annotated[tuple[NewEvidence, ...], Field(max_length=100)] = Field(
        (), description="Filed first, in the same transaction."
    )


class Failure(Leased):
    error: Remark = Field(min_length=1)
    permanent: bool = Field(False, description="Another attempt would fail too.")
    cause: Literal["too_slow", "over_limit"] | None = Field(
        None, description="For an executor that stopped the run. It is permanent."
    )


class Question(Leased):
    question: Remark = Field(min_length=1)


_WORKER = Rule(ANY_KEY, About.CALLER, scope=Scope.LEDGER)

REGISTER_WORKER = Operation(
    "register_worker",
    "Say what this key is capable of, as a worker.",
    Registration,
    Worker,
    _WORKER,
    Route("POST", "/worker"),
    tool=True,
    writes=True,
)
REPORT_HEALTH = Operation(
    "report_health",
    "Report this worker's health. Only a healthy one gets tasks.",
    HealthReport,
    Worker,
    _WORKER,
    Route("POST", "/worker/health"),
    tool=True,
    writes=True,
)
LIST_WORKERS = Operation(
    "list_workers",
    "The workers of a team's members.",
    WorkerQuery,
    Workers,
    TEAM_RULE,
    Route("GET", "/team/{team}/workers"),
)
CLAIM_TASK = Operation(
    "claim_task",
    "Take a lease on the most urgent task that is ready for you.",
    ClaimQuery,
    Claim,
    _WORKER,
    Route("POST", "/tasks/claim"),
    tool=True,
    writes=True,
)
HEARTBEAT_TASK = task_action(
    "heartbeat_task", "heartbeat", "Extend your lease on a task.", Heartbeat, ANY_KEY
)
ADD_TASK_EVIDENCE = task_action(
    "add_task_evidence", "evidence", "File evidence of your work.", FiledEvidence, ANY_KEY
)
SUBMIT_TASK = task_action(
    "submit_task", "submit", "Hand in your work. It needs evidence.", Submission, ANY_KEY
)
FAIL_TASK = task_action("fail_task", "fail", "Give up this attempt, and say why.", Failure, ANY_KEY)
ASK_ON_TASK = task_action(
    "ask_on_task", "question", "Ask the requester, and give up your lease.", Question, ANY_KEY
)

OPERATIONS = (
    REGISTER_WORKER,
    REPORT_HEALTH,
    LIST_WORKERS,
    CLAIM_TASK,
    HEARTBEAT_TASK,
    ADD_TASK_EVIDENCE,
    SUBMIT_TASK,
    FAIL_TASK,
    ASK_ON_TASK,
)
