"""The roster: a team's machines, model endpoints, harnesses and agents, declared in one place."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, Role, Rule, Scope
from sync_hermes.api.fields import AboutTeam, Input, Output, Remark
from sync_hermes.api.ledger.models import Capability, EvidenceKind
from sync_hermes.api.operation import Operation, Route

ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)
MEMBERS = Rule(ANYONE, About.TEAM, scope=Scope.LEDGER)

# Variables that a roster may not set, since they would change which code runs and how.
_RESERVED = re.compile(r"PATH|HOME|TMPDIR|(?:SYNC|HERMES|TERMINAL|LD|DYLD)_\w*|PYTHON\w*")


def _not_reserved(name: str) -> str:
    if _RESERVED.fullmatch(name):
        raise ValueError("is a variable that the executor sets itself")
    return name


def _as_list(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _not_one_line(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError("is a list, such as [make, test]. No shell reads it")
    return value


Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Word = Annotated[str, StringConstraints(max_length=5_000, pattern=r"^[^\x00-\x1f\x7f]+$")]
Place = Annotated[str, StringConstraints(max_length=500, pattern=r"^~?/[^\x00-\x1f\x7f]+$")]
Variable = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$"), AfterValidator(_not_reserved)
]
Dollars = Annotated[float, Field(ge=0, le=1e9, allow_inf_nan=False)]
Port = Annotated[int, Field(ge=1_024, le=65_535)]
_Labels = Annotated[tuple[Label, ...], Field(max_length=50), BeforeValidator(_as_list)]
_Argument = Annotated[str, StringConstraints(max_length=5_000, pattern=r"^[^\x00]+$")]
_Command = Annotated[
    tuple[_Argument, ...], Field(min_length=1, max_length=200), BeforeValidator(_not_one_line)
]
_Seconds = Annotated[int, Field(ge=1, le=30 * 86_400)]
_Tokens = Annotated[int, Field(ge=1, le=10**15)]


class _Part(Input):
    @model_validator(mode="before")
    @classmethod
    def _blank_is_not_given(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value or {}
        inherited = value.get("<<")  # YAML's merge key, which our loader does not resolve.
        merged = {**inherited, **value, "<<": None} if isinstance(inherited, dict) else value
        return {name: it for name, it in merged.items() if it not in (None, "", "null", "~")}


class Machine(_Part):
    host: Annotated[str, StringConstraints(max_length=253, pattern=r"^[A-Za-z0-9_.:-]+$")] = (
        "127.0.0.1"
    )
    trusted: bool = Field(False, description="Only its agents get secrets, model keys included.")
    root: Place = Field(
        "~/.hermes-fleet", description="The folder for agents that have no `home` of their own."
    )
    first_port: Port = 9_900
    hermes: Annotated[tuple[Word, ...], Field(max_length=20), BeforeValidator(_as_list)] = Field(
        ("hermes",), description="The commands that start Hermes. A manifest's version picks one."
    )
    service: Literal["systemd", "launchd", "none"] = "systemd"


class Price(_Part):
    """In dollars for a million tokens."""

    input: Dollars
    output: Dollars

    def of(self, tokens_in: int, tokens_out: int) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / 1e6


class Endpoint(_Part):
    provider: Label = Field("custom", description="As Hermes names it. A gateway is `custom`.")
    base_url: (
        Annotated[str, StringConstraints(max_length=500, pattern=r"^https?://[^\s@]+$")] | None
    ) = None
    model: Word = Field(description="Unless the agent or the manifest names another.")
    context_length: Annotated[int, Field(ge=1, le=10**9)] | None = None
    secret: Label | None = Field(None, description="The team's secret that holds its key.")
    key_variable: Variable | None = Field(None, description="By default, PROVIDER_API_KEY.")

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.provider == "custom" and not self.base_url:
            raise ValueError("needs a base_url, or else a provider")
        return self

    @property
    def variable(self) -> str:
        provider = "openai" if self.provider == "custom" else re.sub(r"\W", "_", self.provider)
        return self.key_variable or f"{provider.upper()}_API_KEY"


class Harness(_Part):
    """How a task is run: by a bounded Hermes run, or else by `command`."""

    command: _Command | None = None
    tools: Annotated[_Labels, Field(min_length=1)] = Field(("todo",), description="Toolsets.")
    skills: _Labels = ()
    instructions: Remark = ""
    when: Capability | None = Field(None, description="Only for tasks that need this capability.")
    reviews: bool = Field(False, description="If true, it only reviews others' work.")
    evidence: EvidenceKind = EvidenceKind.ARTIFACT
    folder: Place | None = Field(None, description="By default, one for each task in the home.")
    secrets: Annotated[dict[Variable, Label], Field(max_length=20)] = Field({})
    max_turns: int = Field(30, ge=1, le=500)
    seconds: _Seconds = 1_800
    max_usd: Dollars | None = None
    max_tokens: _Tokens | None = None


class Budget(_Part):
    """For a calendar month, in UTC."""

    usd: Dollars | None = None
    tokens: _Tokens | None = None
    warn_at: float = Field(0.8, gt=0, le=1)


class Agent(_Part):
    machine: Label | None = None
    capabilities: Annotated[
        tuple[Capability, ...], Field(max_length=20), BeforeValidator(_as_list)
    ] = ()
    harnesses: _Labels = Field(
        (), description="The first that fits a task is used. By default, plain Hermes."
    )
    persona: Remark = ""
    endpoint: Label | None = Field(None, description="Required if there are several.")
    model: Word | None = None
    home: Place | None = None
    port: Port | None = None
    peers: _Labels = Field((), description="The agents that its Hermes may call over A2A.")
    budget: Budget | None = None


class Timing(_Part):
    poll_seconds: float = Field(
        2, ge=0.1, le=60, description="The time between an idle agent's calls."
    )
    lease_seconds: int = Field(60, ge=2, le=3_600)
    silent_seconds: _Seconds = Field(
        180, description="An agent that makes no call for this long has failed."
    )
    slow_seconds: _Seconds = Field(
        600, description="A run that makes no progress for this long is stopped."
    )
    input_seconds: _Seconds = Field(
        3_600, description="A question that is unanswered for this long is stuck."
    )

    @model_validator(mode="after")
    def _silence_is_longer_than_a_pause(self) -> Self:
        if self.silent_seconds < max(self.lease_seconds, 3 * self.poll_seconds):
            raise ValueError("silent_seconds must be at least a lease, and three polls")
        return self


class Roster(_Part):
    machines: Annotated[dict[Label, Machine], Field(max_length=1_000)] = Field({})
    endpoints: Annotated[dict[Label, Endpoint], Field(max_length=100)] = Field({})
    prices: Annotated[dict[Word, Price], Field(max_length=1_000, description="By model.")] = Field(
        {}
    )
    harnesses: Annotated[dict[Label, Harness], Field(max_length=200)] = Field({})
    agents: Annotated[dict[Label, Agent], Field(max_length=1_000, description="By handle.")] = (
        Field({})
    )
    budget: Budget | None = None
    timing: Timing = Timing()


class NewRoster(AboutTeam):
    roster: Roster
    dry_run: bool = False


class AppliedRoster(Output):
    roster: Roster = Field(description="With every home and port filled in.")
    diff: str


class Drift(Output):
    agent: str
    what: str


class Drifts(Output):
    ok: bool
    drift: list[Drift]


APPLY_ROSTER = Operation(
    "apply_roster",
    "Replace a team's roster. Its agents become members, and their workers follow it.",
    NewRoster,
    AppliedRoster,
    ADMINS,
    Route("PUT", "/team/{team}/fleet/roster"),
    writes=True,
)
GET_ROSTER = Operation(
    "get_roster",
    "A team's roster.",
    AboutTeam,
    AppliedRoster,
    ADMINS,
    Route("GET", "/team/{team}/fleet/roster"),
)
CHECK_FLEET = Operation(
    "check_fleet",
    "Where the agents differ from the roster, by what they last reported.",
    AboutTeam,
    Drifts,
    ADMINS,
    Route("GET", "/team/{team}/fleet/drift"),
)

OPERATIONS = (APPLY_ROSTER, GET_ROSTER, CHECK_FLEET)
