"""Operations on a question that is put to a team: answered alone first, and then discussed."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.fields import (
    AboutTeam,
    Line,
    Name,
    Output,
    Page,
    PersonHandle,
    Remark,
    RowNumber,
)
from sync_hermes.api.operation import Operation, Route
from sync_hermes.core.text import fold

MOST_OPEN = 100  # In one team.


class Stage(StrEnum):
    SEALED = "sealed"  # Each answers without seeing the others.
    DISCUSSING = "discussing"
    CLOSED = "closed"
    WITHDRAWN = "withdrawn"


class NewQuestion(AboutTeam):
    question: Annotated[Line, Field(max_length=1_000)]
    options: tuple[Name, ...] = Field(max_length=20, description="Two or more.")
    context: Remark = Field("", description="What the team should know before answering.")
    category: Name | None = None

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        if len(self.options) < 2:
            raise ValueError("give two or more options, each as an option of its own")
        if len({fold(option) for option in self.options}) < len(self.options):
            raise ValueError("two options are the same")
        return self


class QuestionId(AboutTeam):
    id: RowNumber


class QuestionPage(QuestionId, Page):
    """`limit` and `offset` page through the question's answers."""


class QuestionQuery(AboutTeam, Page):
    pass


class NewTeamAnswer(QuestionId):
    choice: Name
    rationale: Remark = Field(min_length=1, description="Why, in one's own words.")
    moved_by: tuple[PersonHandle, ...] = Field(
        (), max_length=20, description="After discussion: the members who changed one's mind."
    )


class Closing(QuestionId):
    choice: Name | None = Field(None, description="By default the option that most chose.")
    rationale: Remark = Field("", description="For the decision log.")


class TeamAnswer(Output):
    person: str | None = Field(description="None for someone who opted out, or has left.")
    choice: str
    first_choice: str | None = Field(
        description="Null if they first answered after seeing the others' answers."
    )
    rationale: str
    moved_by: list[str]


class TeamQuestion(Output):
    id: int
    team: str
    question: str
    stage: Stage
    asked_by: str | None = Field(description="None for the operator, or someone who opted out.")
    asked_at: datetime
    answered: int = Field(description="How many members have answered.")
    members: int
    has_own_answer: bool
    decision: int | None = Field(description="Its id in the decision log, once closed.")


class QuestionInFull(TeamQuestion):
    options: list[str]
    context: str
    category: str | None
    may_steer: bool = Field(description="Whether the caller may reveal or withdraw it.")
    own: TeamAnswer | None
    revealed_at: datetime | None = Field(
        description="Until then, `first_counts`, `counts` and `answers` are empty."
    )
    first_counts: dict[str, int]
    counts: dict[str, int]
    answers: list[TeamAnswer]


class Questions(Output):
    questions: list[TeamQuestion]
    total: int


_MEMBERS = Rule(PEOPLE, About.TEAM)
_ONE = "/team/{team}/questions/{id}"

ASK_TEAM = Operation(
    "ask_team",
    "Put a question to one's team. Its answers are sealed until they are revealed.",
    NewQuestion,
    QuestionInFull,
    _MEMBERS,
    Route("POST", "/team/{team}/questions"),
    writes=True,
)
LIST_QUESTIONS = Operation(
    "list_questions",
    "A team's questions: the open ones first, and then the newest.",
    QuestionQuery,
    Questions,
    _MEMBERS,
    Route("GET", "/team/{team}/questions"),
)
GET_QUESTION = Operation(
    "get_question",
    "A question with one's own answer, and once they are revealed, everyone's.",
    QuestionPage,
    QuestionInFull,
    _MEMBERS,
    Route("GET", _ONE),
)
ANSWER_QUESTION = Operation(
    "answer_question",
    "Give or change one's own answer. After the reveal, the first choice is kept beside it.",
    NewTeamAnswer,
    QuestionInFull,
    Rule(frozenset({CallerKind.HUMAN}), About.TEAM),
    Route("POST", f"{_ONE}/answer"),
    writes=True,
)
REVEAL_ANSWERS = Operation(
    "reveal_answers",
    "End the sealed round: its answers become choices, and the team sees them. For the asker or "
    "an admin.",
    QuestionId,
    QuestionInFull,
    _MEMBERS,
    Route("POST", f"{_ONE}/reveal"),
    writes=True,
)
CLOSE_QUESTION = Operation(
    "close_question",
    "End the discussion, and enter what was decided in the decision log.",
    Closing,
    QuestionInFull,
    Rule(PEOPLE, About.TEAM, Role.ADMIN),
    Route("POST", f"{_ONE}/close"),
    writes=True,
)
WITHDRAW_QUESTION = Operation(
    "withdraw_question",
    "End a question with no decision. Sealed answers are never shown. For the asker or an admin.",
    QuestionId,
    QuestionInFull,
    _MEMBERS,
    Route("POST", f"{_ONE}/withdraw"),
    writes=True,
)

OPERATIONS = (
    ASK_TEAM,
    LIST_QUESTIONS,
    GET_QUESTION,
    ANSWER_QUESTION,
    REVEAL_ANSWERS,
    CLOSE_QUESTION,
    WITHDRAW_QUESTION,
)
