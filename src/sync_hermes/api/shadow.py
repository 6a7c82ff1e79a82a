"""Operations of the shadow evaluation, and on the personal context that it compares with."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from sync_hermes.api.fields import AboutPerson, AboutTeam, Name, Output, Remark
from sync_hermes.api.forecasts import Finding
from sync_hermes.api.operation import A2aSkill, Operation, Route
from sync_hermes.api.rules import ANYONE, PEOPLE, About, CallerKind, Role, Rule

OWN_MODEL = "sync"

Predictor = Annotated[
    Name | None,
    Field(description=f"`{OWN_MODEL}`, or `llm:MODEL`. By default the one that is configured."),
]


class Condition(StrEnum):
    BASE = "base"  # Base rates.
    A = "A"  # Personal context only.
    B = "B"  # The Sync profile only.
    C = "C"  # Both.
    D = "D"  # C, and teammates' earlier choices.


class Score(Output):
    """Where nothing was measured, `n` is 0 and the rest is null."""

    n: int
    accuracy: float | None = None
    low: float | None = Field(None, description="With `high`, a 95% interval of the accuracy.")
    high: float | None = None
    log_loss: float | None = Field(None, description="In nats; lower is better.")
    calibration_error: float | None = Field(None, description="Over ten bins of confidence.")


class Comparison(Output):
    """Two conditions, on the choices that both predicted."""

    without: Condition
    with_profile: Condition
    n: int
    accuracy_without: float | None = None
    accuracy_with: float | None = None
    lift: float | None = Field(None, description="The gain in accuracy.")
    low: float | None = Field(None, description="With `high`, a 95% interval of the lift.")
    high: float | None = None
    log_loss_gain: float | None = None
    log_loss_verdict: Finding = Finding.TOO_FEW
    verdict: Finding = Field(Finding.TOO_FEW, description="`better` only beyond chance.")


class Thumbs(Output):
    up: int
    down: int


class Report(Output):
    predictor: str
    summary: str
    conditions: dict[Condition, Score]
    headline: Comparison = Field(description="A against C.")
    over_base: Comparison = Field(description="`base` against B, which needs no context.")
    in_hindsight: int = Field(description="Choices not known to be younger than their context.")
    unscored: int = Field(description="Choices whose options were not known beforehand.")
    unanswered: int = Field(
        description="Choices on which the LLM named no option, for some condition."
    )
    pending: dict[str, int] = Field(description="By team, the choices that are yet to be replayed.")
    feedback: Thumbs


class EvaluationQuery(AboutTeam):
    predictor: Predictor = None


class CalibrationBin(Output):
    confidence: float = Field(description="The mean probability given to the likeliest option.")
    accuracy: float
    n: int


class TrendPoint(Output):
    until: datetime = Field(description="The end of the day, in UTC, of its last choice.")
    n: int
    accuracy: dict[Condition, float] = Field(description="Those that predicted 20 of its choices.")


class Evaluation(Report):
    team: str
    calibration: dict[Condition, list[CalibrationBin]] = Field(
        description="By tenths of confidence. One of under 20 choices is joined to its neighbour."
    )
    trend: list[TrendPoint] = Field(
        description="Up to 12 stretches of 20 choices or more, oldest first."
    )


class LiftQuery(AboutPerson):
    predictor: Predictor = None


class Lift(Report):
    person: str


class Replayed(Output):
    replayed: int
    pending: dict[str, int] = Field(description="By predictor, the choices that are left.")


class NewContext(AboutPerson):
    text: Annotated[Remark, Field(min_length=1)] = Field(description="What their agent knows.")
    past: bool = Field(False, description="Use it for the choices that are already recorded too.")


class Context(Output):
    text: str
    set_at: datetime
    past: bool


class Contexts(Output):
    person: str
    contexts: list[Context] = Field(description="Newest first. Each holds until the next.")
    sent_to: str | None = Field(description="The LLM that reads them, if one does.")


class DeletedContexts(Output):
    contexts: int
    snapshots: int


GET_AGENT_LIFT = Operation(
    "get_agent_lift_for_user",
    "How much better the user's choices are predicted with their profile than without, measured "
    "on each choice before it was known.",
    LiftQuery,
    Lift,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/lift"),
    tool=True,
    skill=A2aSkill(
        "get_agent_lift_for_user", "What your profile adds", "How well does my profile predict me?"
    ),
)
EVALUATE_TEAM = Operation(
    "evaluate_team",
    "How well a team's choices were predicted under each condition. Aggregates only.",
    EvaluationQuery,
    Evaluation,
    Rule(PEOPLE, About.TEAM, Role.ADMIN),
    Route("GET", "/team/{team}/evaluation"),
)
REPLAY_CHOICES = Operation(
    "replay_choices",
    "Predict the next of a team's choices that have no snapshot yet, as the service's job does.",
    AboutTeam,
    Replayed,
    Rule(PEOPLE | {CallerKind.SERVICE}, About.TEAM, private_too=True),
    Route("POST", "/team/{team}/replay"),
    writes=True,
)
SET_CONTEXT = Operation(
    "set_context",
    "Hand in personal context, to be used in the shadow evaluation and nowhere else.",
    NewContext,
    Contexts,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/context"),
    writes=True,
)
GET_CONTEXT = Operation(
    "get_context",
    "The personal context that a person has handed in.",
    AboutPerson,
    Contexts,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/context"),
)
DELETE_CONTEXT = Operation(
    "delete_context",
    "Delete all of a person's context, and every snapshot that held it.",
    AboutPerson,
    DeletedContexts,
    Rule(PEOPLE, About.PERSON),
    Route("DELETE", "/context"),
    writes=True,
)

OPERATIONS = (
    GET_AGENT_LIFT,
    EVALUATE_TEAM,
    REPLAY_CHOICES,
    SET_CONTEXT,
    GET_CONTEXT,
    DELETE_CONTEXT,
)
