"""The calls that a fleet's executors make, and the status that their operator sees."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import ANY_KEY, ANYONE, OPERATOR, About, CallerKind, Rule, Scope
from sync_hermes.api.fields import AboutTeam, Input, Line, Output, Page, PathName, Text
from sync_hermes.api.fleet.costs import BudgetUse, Spent
from sync_hermes.api.fleet.rollouts import Rollout
from sync_hermes.api.fleet.roster import (
    MEMBERS,
    Agent,
    Dollars,
    Endpoint,
    Harness,
    Label,
    Machine,
    Price,
    Timing,
    Word,
)
from sync_hermes.api.ledger.models import AboutTask, Checksum, EvidenceKind, Task
from sync_hermes.api.ledger.work import Leased
from sync_hermes.api.operation import Operation, Route

LONGEST_OUTPUT = 100_000

AGENTS = Rule(ANY_KEY, About.TEAM, scope=Scope.LEDGER)

_Count = Annotated[int, Field(ge=0, le=10**12)]


class Condition(StrEnum):
    """An agent's health. The agent reports the first four, and the service detects the others."""

    HEALTHY = "healthy"
    UNHEALTHY = "unhealthy"
    DRAINING = "draining"
    STOPPED = "stopped"
    SILENT = "silent"
    UNSEEN = "unseen"


class Assignment(Output):
    """All of the roster that one agent needs."""

    team: str
    name: str
    revision: str = Field(description="Changes when any other field does.")
    manifest: str | None
    agent: Agent
    machine: Machine
    endpoint: Endpoint | None
    harnesses: dict[str, Harness]
    peers: dict[str, str] = Field(description="Their A2A addresses.")
    prices: dict[str, Price]
    timing: Timing


class RunReport(Input):
    """A run's progress. The counts are totals so far, so a report may be repeated."""

    id: Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]
    task: PathName | None = Field(None, description="None for a health check.")
    has_ended: bool = False
    quiet_seconds: _Count = Field(0, description="The time since its last progress.")
    model: Word | None = None
    tokens_in: _Count = 0
    tokens_out: _Count = 0
    usd: Dollars | None = Field(None, description="None where the price is unknown.")


class CheckIn(AboutTeam):
    health: Literal["healthy", "unhealthy", "draining", "stopped"] = "healthy"
    note: Line | None = None
    revision: PathName | None = Field(
        None, description="The revision of the assignment that the agent has applied."
    )
    manifest: Checksum | None = Field(
        None, description="The manifest that the agent runs, or failed to run."
    )
    hermes_version: Word | None = None
    model: Word | None = None
    locked_skills: Annotated[tuple[Word, ...], Field(max_length=200)] = Field(
        (), description="The manifest's skills that were not updated, because they are locked."
    )
    run: RunReport | None = None
    wants_work: bool = False


class Orders(Output):
    revision: str = Field(description="The revision of the assignment that the agent should have.")
    task: Task | None = None
    lease: str | None = Field(None, description="None for a review.")
    harness: Label | None = None
    notice: str | None = Field(None, description="Says that a budget is nearly spent, or spent.")


class NewOutput(Leased):
    text: Annotated[Text, Field(max_length=LONGEST_OUTPUT)]
    kind: EvidenceKind
    summary: Line


class OutputQuery(AboutTask):
    attempt: Annotated[int, Field(ge=1, lt=2**31)] | None = Field(
        None, description="By default the last."
    )


class TaskOutput(Output):
    task: str
    attempt: int
    sha256: str
    text: str


class AgentStatus(Output):
    name: str
    machine: str | None
    health: Condition
    note: str | None
    seen_at: datetime | None
    task: str | None
    progress_at: datetime | None
    is_reviewing: bool
    manifest: str | None
    hermes_version: str | None
    model: str | None
    rescue: str | None
    spent: Spent = Field(description="This month.")


class Stuck(Output):
    task: str
    title: str
    agent: str | None
    cause: Literal["silent", "slow", "waiting_for_input", "over_limit", "failed"]
    since: datetime
    detail: str


class StatusQuery(AboutTeam, Page):
    pass


class FleetStatus(Output):
    team: str
    agents: list[AgentStatus]
    total: int
    stuck: list[Stuck] = Field(description="The latest hundred.")
    rollout: Rollout | None = Field(description="The latest.")
    spent: Spent = Field(description="This month.")
    budgets: list[BudgetUse]


class Watched(Output):
    silent: int


GET_ASSIGNMENT = Operation(
    "get_assignment",
    "The calling agent's part of the roster.",
    AboutTeam,
    Assignment,
    AGENTS,
    Route("GET", "/team/{team}/fleet/assignment"),
)
CHECK_IN = Operation(
    "check_in",
    "Report an agent's health, runtime and spending, and perhaps take a task or a review.",
    CheckIn,
    Orders,
    AGENTS,
    Route("POST", "/team/{team}/fleet/check-in"),
    writes=True,
)
FILE_OUTPUT = Operation(
    "file_output",
    "Keep this attempt's output, and file it as evidence.",
    NewOutput,
    Task,
    Rule(ANY_KEY, About.CALLER, scope=Scope.LEDGER),
    Route("POST", "/tasks/{id}/output"),
    writes=True,
)
GET_OUTPUT = Operation(
    "get_task_output",
    "What a fleet's worker produced for a task. It is not verified.",
    OutputQuery,
    TaskOutput,
    Rule(ANYONE, About.CALLER, scope=Scope.LEDGER),
    Route("GET", "/tasks/{id}/output"),
    tool=True,
)
GET_FLEET_STATUS = Operation(
    "get_fleet_status",
    "Who is healthy, what each does, what is stuck, and what it cost.",
    StatusQuery,
    FleetStatus,
    MEMBERS,
    Route("GET", "/team/{team}/fleet"),
)
WATCH_FLEET = Operation(
    "watch_fleet",
    "Treat agents that have fallen silent as failed, as the service's job does.",
    AboutTeam,
    Watched,
    Rule(OPERATOR | {CallerKind.SERVICE}, About.TEAM),
    writes=True,
)

OPERATIONS = (GET_ASSIGNMENT, CHECK_IN, FILE_OUTPUT, GET_OUTPUT, GET_FLEET_STATUS, WATCH_FLEET)
