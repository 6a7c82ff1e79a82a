"""Operations that evaluate how well choices are predicted, and manage the context used in that."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.fields import (
    AboutPerson,
    AboutTeam,
    EditionTime,
    Name,
    Output,
    Remark,
    RowNumber,
)
from sync_hermes.api.forecasts import Finding
from sync_hermes.api.operation import A2aSkill, Operation, Route

OWN_MODEL = "sync"
OWN_AGENT = "agent"  # Its predictors are named `agent:MODEL`.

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
    in_hindsight: int = Field(description="Choices that may predate their context.")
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
    accuracy: dict[Condition, float] = Field(
        description="For each condition that predicted at least 20 of these choices."
    )


class Evaluation(Report):
    team: str
    as_of: EditionTime = None
    calibration: dict[Condition, list[CalibrationBin]] = Field(
        description="By tenths of confidence. A bin of under 20 choices is joined to its neighbour."
    )
    trend: list[TrendPoint] = Field(
        description="Up to 12 stretches of 20 choices or more, oldest first."
    )


class LiftQuery(AboutPerson):
    predictor: Name | None = Field(
        None,
        description=f"`{OWN_MODEL}`, `llm:MODEL`, `{OWN_AGENT}:MODEL`, or `{OWN_AGENT}` for the "
        "latest of those. By default the one that is configured.",
    )


class Lift(Report):
    person: str
    agent_predictors: list[str] = Field(
        [], description="The models with which their own agent has predicted them, latest first."
    )


class PredictionQuery(AboutPerson):
    skip: list[RowNumber] = Field([], max_length=100, description="Choices to leave for later.")


class PredictionTask(Output):
    """A choice to predict. It holds neither what was chosen, nor why, nor any later data."""

    choice_id: int
    revision: str = Field(
        description="The revision of the person's history. Send it back with the answer."
    )
    known_at: datetime = Field(
        description="An agent's memory from this time on may include the choice."
    )
    instructions: str
    profile: str = Field(
        description="The profile's block and the precedents. For condition C only."
    )
    question: str = Field(description="With the options under letters, in a shuffled order.")
    letters: list[str]


class StartedPrediction(Output):
    task: PredictionTask | None = Field(description="None when no choice is left to predict.")


_Odds = Annotated[
    dict[Annotated[str, StringConstraints(pattern="^[A-Z]$")], Annotated[float, Field(ge=0, le=1)]],
    Field(max_length=26),
]


class NewPrediction(AboutPerson):
    choice_id: RowNumber
    revision: Name
    model: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.:/@+-]{1,100}$")]
    without: _Odds = Field(
        description="Condition A: each letter's probability, from the agent's own memory."
    )
    with_profile: _Odds = Field(
        description="Condition C: each letter's probability, from that memory and the task's "
        "`profile`."
    )
    in_hindsight: bool = Field(description="Whether that memory may be newer than `known_at`.")


class SavedPrediction(Output):
    predictor: str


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
    contexts: list[Context] = Field(
        description="Newest first. Each applies until the next was set."
    )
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
    Rule(PEOPLE | {CallerKind.SERVICE}, About.TEAM, allows_private_team=True),
    Route("POST", "/team/{team}/replay"),
    writes=True,
)
# These two are not MCP tools, since a model with tools could look up the choice that it predicts.
START_PREDICTION = Operation(
    "start_prediction",
    "For the plugin: the newest of a person's choices that their own agent has yet to predict.",
    PredictionQuery,
    StartedPrediction,
    Rule(ANYONE, About.PERSON),
    Route("POST", "/evaluation/task"),
)
SUBMIT_PREDICTION = Operation(
    "submit_prediction",
    "For the plugin: store its model's two predictions of a choice. An outdated task gets 409.",
    NewPrediction,
    SavedPrediction,
    Rule(ANYONE, About.PERSON),
    Route("POST", "/evaluation/answer"),
    writes=True,
)
SET_CONTEXT = Operation(
    "set_context",
    "Store personal context, which is used only to evaluate predictions.",
    NewContext,
    Contexts,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/context"),
    writes=True,
)
GET_CONTEXT = Operation(
    "get_context",
    "The personal context that a person has stored.",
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
    START_PREDICTION,
    SUBMIT_PREDICTION,
    SET_CONTEXT,
    GET_CONTEXT,
    DELETE_CONTEXT,
)
