"""Operations of the interview. An agent key may call none of them: only a person answers."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Line, Output, Page, PathName, Remark
from sync_hermes.api.operation import Operation, Route

DILEMMAS_PER_SITTING = 15  # The dilemmas in one sitting, which takes under ten minutes.


class Dilemma(Output):
    id: str
    question: str = Field(description="Made up, and with no right answer.")
    options: list[str] = Field(description="In an order that differs from person to person.")


class Interview(Output):
    person: str
    answered: int
    skipped: int
    left: int
    leanings: list[str] = Field(description="As in the profile's `interview`.")
    next: Dilemma | None = Field(
        description="The most informative dilemma that is left. Null when all are done."
    )


class NewDilemmaAnswer(AboutPerson):
    dilemma: PathName
    choice: Line | None = Field(None, description="One of its options, as it is written.")
    why: Remark = Field("", description="The person's own words.")
    skip: bool = Field(False, description="Skip it in place of choosing. It is not asked again.")

    @model_validator(mode="after")
    def _chooses_or_skips(self) -> Self:
        if self.skip == bool(self.choice):
            raise ValueError("either choose one of the options, or skip the dilemma")
        return self


class DilemmaAnswer(Output):
    dilemma: str
    question: str
    choice: str | None = Field(description="None if it was skipped.")
    why: str
    answered_at: datetime


class DilemmaAnswerQuery(AboutPerson, Page):
    pass


class DilemmaAnswers(Output):
    answers: list[DilemmaAnswer]
    total: int


class DilemmaId(AboutPerson):
    dilemma: PathName


_OWN = Rule(PEOPLE, About.PERSON)

GET_INTERVIEW = Operation(
    "get_interview",
    "How far a person's interview has come, and its next dilemma.",
    AboutPerson,
    Interview,
    _OWN,
    Route("GET", "/interview"),
)
ANSWER_DILEMMA = Operation(
    "answer_dilemma",
    "Answer or skip a dilemma, in place of any earlier answer. The profile is then current.",
    NewDilemmaAnswer,
    Interview,
    _OWN,
    Route("POST", "/interview/answers"),
    writes=True,
)
LIST_INTERVIEW_ANSWERS = Operation(
    "list_interview_answers",
    "A person's answers in the interview, newest first.",
    DilemmaAnswerQuery,
    DilemmaAnswers,
    _OWN,
    Route("GET", "/interview/answers"),
)
FORGET_INTERVIEW_ANSWER = Operation(
    "forget_interview_answer",
    "Delete one answer. Its dilemma may be asked again.",
    DilemmaId,
    Interview,
    _OWN,
    Route("DELETE", "/interview/answers/{dilemma}"),
    writes=True,
)
FORGET_INTERVIEW = Operation(
    "forget_interview",
    "Delete all of a person's answers.",
    AboutPerson,
    Interview,
    _OWN,
    Route("DELETE", "/interview"),
    writes=True,
)

OPERATIONS = (
    GET_INTERVIEW,
    ANSWER_DILEMMA,
    LIST_INTERVIEW_ANSWERS,
    FORGET_INTERVIEW_ANSWER,
    FORGET_INTERVIEW,
)
