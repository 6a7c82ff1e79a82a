"""Operations on what a team's work has cost, and on how long its records are kept."""

from typing import Annotated, Literal

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.fields import AboutTeam, Moment, Output, Page
from sync_hermes.api.fleet.roster import ADMINS, MEMBERS
from sync_hermes.api.operation import Operation, Route

_Days = Annotated[int, Field(ge=0, le=36_500)]


class Spent(Output):
    tokens_in: int = 0
    tokens_out: int = 0
    usd: float | None = Field(
        0, description="The cost of the tokens that have a price. Null if none has."
    )
    unpriced_tokens: int = 0

    @property
    def money(self) -> str:
        if self.usd is None:
            return "unknown"
        known = f"${self.usd:,.{4 if 0 < self.usd < 1 else 2}f}"
        return f"{known} + unknown" if self.unpriced_tokens else known


class CostQuery(AboutTeam, Page):
    by: Literal["agent", "task", "model"] = "agent"
    order: Literal["cost", "tokens"] = Field("cost", description="The highest comes first.")
    since: Moment | None = Field(None, description="By default, the start of this month.")


class CostLine(Spent):
    name: str | None = Field(description="None for the service's own calls, and health checks.")


class Costs(Output):
    team: Spent
    lines: list[CostLine] = Field(
        description="When ordered by cost, lines with no known price come last."
    )
    total: int


class BudgetUse(Output):
    agent: str | None = Field(description="Null for the team's budget.")
    state: Literal["ok", "warning", "stopped"]
    text: str


class Pruning(AboutTeam):
    """Periods are in days. One that is left out stays as it is."""

    transcripts: _Days | None = None
    outputs: _Days | Literal["forever"] | None = None
    messages: _Days | Literal["forever"] | None = None
    snapshots: _Days | Literal["forever"] | None = None
    dry_run: bool = Field(False, description="Only count. No period is changed either.")


class Periods(Output):
    """In days. Null is forever."""

    transcripts: int
    outputs: int | None
    messages: int | None
    snapshots: int | None


class Pruned(Output):
    dry_run: bool
    periods: Periods
    deleted: dict[str, int]


GET_COSTS = Operation(
    "get_costs",
    "Tokens and money, by agent, task or model.",
    CostQuery,
    Costs,
    MEMBERS,
    Route("GET", "/team/{team}/costs"),
)
GET_PERIODS = Operation(
    "get_retention",
    "How long a team's transcripts, task output, messages and snapshots are kept.",
    AboutTeam,
    Periods,
    ADMINS,
    Route("GET", "/team/{team}/retention"),
)
PRUNE = Operation(
    "prune",
    "Set any retention periods given, and delete what is past them, now and each day.",
    Pruning,
    Pruned,
    Rule(PEOPLE | {CallerKind.SERVICE}, About.TEAM, Role.ADMIN),
    Route("POST", "/team/{team}/retention"),
    writes=True,
)

OPERATIONS = (GET_COSTS, GET_PERIODS, PRUNE)
