"""Operations on principles: the rules that a person decides by, in their own terms."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Input, Line, Output, PathName, Remark, RowNumber
from sync_hermes.api.operation import Operation, Route

FEWEST_CHOICES = 3  # A proposal must quote this many choices.
MOST_QUOTES = 20
MOST_CONFIRMED = 50
MOST_PROPOSED = 30
TEXT_CHARACTERS = 300
RECORD_SHOWN = 20

PrincipleText = Annotated[Line, Field(max_length=TEXT_CHARACTERS)]


class Status(StrEnum):
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    DROPPED = "dropped"


class Verdict(StrEnum):
    KEPT = "kept"
    BROKEN = "broken"
    UNRELATED = "unrelated"


class CitedChoice(Input):
    scenario: Line
    quote: Remark = Field(description="Verbatim, from the person's rationale.")


class NewPrinciple(AboutPerson):
    text: PrincipleText = Field(examples=["Signs nothing for over a year, whatever the discount."])
    evidence: list[CitedChoice] = Field(
        [],
        max_length=MOST_QUOTES,
        description=f"With an agent key, from {FEWEST_CHOICES} or more of the person's choices.",
    )


class AddedPrinciple(Output):
    id: str
    status: Status = Field(
        description="If this repeats an earlier principle, the status of that one."
    )


class Judgment(Output):
    choice_id: int
    scenario: str
    question: str = Field(description="Shortened.")
    choice: str
    decided_at: datetime
    verdict: Verdict
    quote: str = Field(description="The person's words. Empty where they judged it themselves.")
    judged_by: Literal["evidence", "reader", "person"] = Field(
        description="`evidence` is a choice that the principle was read from."
    )


class Principle(Output):
    id: str
    text: str
    status: Status
    stated: bool = Field(description="The person worded it, and not a model.")
    kept: int = Field(description="Choices that kept it, those that it was read from too.")
    broken: int
    questioned: bool = Field(description="Broken twice running since the person last confirmed it.")
    evidence: list[Judgment] = Field(description="The choices that it was read from.")


class PrincipleWithRecord(Principle):
    record: list[Judgment] = Field(
        description=f"The latest {RECORD_SHOWN} other choices that kept or broke it, newest first."
    )
    unjudged: int = Field(description="Later choices that no reader has checked against it yet.")
    withheld: bool = Field(
        description="No agent is given it, because it repeats withdrawn words, or was derived "
        "from some and not confirmed since."
    )


class Principles(Output):
    principles: list[PrincipleWithRecord] = Field(description="Proposals come last.")


class PrincipleId(Input):
    id: PathName


class PrincipleConfirmation(PrincipleId):
    text: PrincipleText | None = Field(None, description="A new wording.")


class Review(AboutPerson):
    confirm: list[PrincipleConfirmation] = Field([], max_length=MOST_CONFIRMED + MOST_PROPOSED)
    drop: list[PathName] = Field([], max_length=MOST_CONFIRMED + MOST_PROPOSED)

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        named = [*(one.id for one in self.confirm), *self.drop]
        if len(set(named)) < len(named):
            raise ValueError("names a principle twice")
        return self


class Overruling(PrincipleId):
    choice_id: RowNumber = Field(description="From the record, or from the list of choices.")
    verdict: Verdict


ADD_PRINCIPLE = Operation(
    "add_principle",
    "State a principle of one's own. An agent key only proposes one, with quotes that are checked.",
    NewPrinciple,
    AddedPrinciple,
    Rule(ANYONE, About.PERSON),
    Route("POST", "/principles"),
    writes=True,
)
LIST_PRINCIPLES = Operation(
    "list_principles",
    "A person's principles, each with its record. An agent key gets the confirmed ones only.",
    AboutPerson,
    Principles,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/principles"),
)
CONFIRM_PRINCIPLE = Operation(
    "confirm_principle",
    "Confirm a proposal, reword a principle, or reaffirm one that was broken twice in a row.",
    PrincipleConfirmation,
    PrincipleWithRecord,
    Rule(PEOPLE, About.CALLER),
    Route("POST", "/principles/{id}/confirm"),
    writes=True,
)
DROP_PRINCIPLE = Operation(
    "drop_principle",
    "Drop one's own principle, or a proposal. It is not proposed again.",
    PrincipleId,
    PrincipleWithRecord,
    Rule(PEOPLE, About.CALLER),
    Route("DELETE", "/principles/{id}"),
    writes=True,
)
REVIEW_PRINCIPLES = Operation(
    "review_principles",
    "Confirm, reword and drop several principles, all or none. Gives those that are left.",
    Review,
    Principles,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/principles/review"),
    writes=True,
)
JUDGE_CHOICE = Operation(
    "judge_choice",
    "Say whether one's own choice kept a principle or broke it. No reader changes that afterwards.",
    Overruling,
    PrincipleWithRecord,
    Rule(PEOPLE, About.CALLER),
    Route("POST", "/principles/{id}/judgments"),
    writes=True,
)

OPERATIONS = (
    ADD_PRINCIPLE,
    LIST_PRINCIPLES,
    CONFIRM_PRINCIPLE,
    DROP_PRINCIPLE,
    REVIEW_PRINCIPLES,
    JUDGE_CHOICE,
)
