"""Operations that forecast a choice. None of them records one."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import ANYONE, OPERATOR, About, CallerKind, Rule
from sync_hermes.api.choice_table import AskedRow
from sync_hermes.api.fields import (
    AboutPerson,
    AboutTeam,
    EditionTime,
    Line,
    Output,
    TeamHandle,
    Text,
)
from sync_hermes.api.operation import Operation, Route
from sync_hermes.api.precedents import Precedent

MAX_ASKED = 100_000
MAX_ASKED_WITH_A_KEY = 2_000


class Finding(StrEnum):
    BETTER = "better"
    NO_BETTER = "no_better"
    TOO_FEW = "too_few"


class Check(Output):
    """How such forecasts did on recorded choices, each hidden from its own forecast."""

    n: int
    log_loss: float | None = Field(description="In nats; lower is better.")
    base_log_loss: float | None = Field(description="Of the base rate, on the same choices.")
    verdict: Finding = Field(description="`better` only beyond chance.")
    summary: str


class ForecastQuery(AboutPerson):
    question: Line | None = Field(None, description="The decision, in a sentence.")
    options: Annotated[tuple[Line, ...], Field(max_length=200)] = Field(
        (), description="Two or more. A recorded scenario has its own."
    )
    context: Text = ""
    scenario: Line | None = Field(None, description="The id of a recorded scenario.")
    team: TeamHandle | None = Field(None, description="By default, where they chose most.")

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.scenario or self.question):
            raise ValueError("needs a question, or the id of a recorded scenario")
        return self


class Prediction(Output):
    person: str
    scenario: str
    probabilities: dict[str, float]
    own_choices: int = Field(description="The person's choices that it rests on.")
    other_votes: int = Field(description="Others' votes on this scenario that it rests on.")


class Forecast(Prediction):
    team: str | None
    base_rates: dict[str, float] = Field(description="How often the others take each option.")
    check: Check
    as_of: EditionTime = None
    summary: str = Field(description="The forecast and its worth, to be repeated as it is.")
    precedents: list[Precedent] = Field(
        [], description="The person's own past decisions that bear on it, nearest first."
    )


class Asked(AboutTeam):
    rows: list[AskedRow] = Field(
        min_length=1,
        max_length=MAX_ASKED,
        description=f"With a key, at most {MAX_ASKED_WITH_A_KEY:,}.",
    )


class Predictions(Output):
    predictions: list[Prediction] = Field(description="In the order of the rows.")
    new_scenarios: Check = Field(
        description="For scenarios without votes, compared with how often each option is taken."
    )
    open_scenarios: Check = Field(
        description="For scenarios with votes, compared with those votes."
    )
    notes: list[str]
    as_of: EditionTime = None


class Fitted(Output):
    choices: int


GET_FORECAST = Operation(
    "get_forecast",
    "Which option the user would likely pick, with probabilities and their precedents. A forecast "
    "from their recorded choices: never their decision, and never recorded as one.",
    ForecastQuery,
    Forecast,
    Rule(ANYONE, About.PERSON),
    Route("POST", "/forecast"),
    tool=True,
)
PREDICT_CHOICES = Operation(
    "predict_choices",
    "Forecast each row of a choice table whose choices are empty. A key asks about its own person.",
    Asked,
    Predictions,
    Rule(ANYONE, About.TEAM, allows_private_team=True),
    Route("POST", "/team/{team}/predictions", max_body=16 << 20),
)
FIT_FORECASTS = Operation(
    "fit_forecasts",
    "Fit the weights of a team's forecasts again. The service does so as the team's choices grow.",
    AboutTeam,
    Fitted,
    Rule(OPERATOR | {CallerKind.SERVICE}, About.TEAM, allows_private_team=True),
    writes=True,
)

OPERATIONS = (GET_FORECAST, PREDICT_CHOICES, FIT_FORECASTS)
