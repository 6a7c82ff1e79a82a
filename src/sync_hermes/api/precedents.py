"""The operation that finds a person's past decisions."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import ANYONE, About, Rule
from sync_hermes.api.fields import AboutPerson, Name, Output, Remark
from sync_hermes.api.operation import Operation, Route

MOST_PRECEDENTS = 5
QUESTION_CHARACTERS = 800
REASON_CHARACTERS = 600


class Precedent(Output):
    id: str = Field(description="A digest of its words, so it changes when they do.")
    scenario: str
    question: str = Field(description=f"Cut after {QUESTION_CHARACTERS} characters.")
    choice: str
    passed_over: list[str] = Field(description="Up to four of the other options.")
    rationale: str = Field(
        description=f"Their own words, less any withdrawn. Past {REASON_CHARACTERS} characters, "
        "the sentences that bear on the matter."
    )
    decided_at: datetime
    dated: bool = Field(description="If false, `decided_at` is when the choice was recorded.")
    hypothetical: bool = Field(description="An answer to a made-up dilemma of the interview.")
    differs_from: list[str] = Field(
        [], description="The ids of those listed that ask much the same, and chose otherwise."
    )


class PrecedentQuery(AboutPerson):
    situation: Remark | None = Field(
        None,
        description="The decision at hand, which is never stored. Left out, the reply has the "
        "decisions that tell most about the person.",
    )
    known: list[Name] = Field(
        [], max_length=5_000, description="The ids of precedents that the model has already."
    )


class Precedents(Output):
    precedents: list[Precedent] = Field(description="Nearest first. None, if none is near.")
    block: str = Field(description="The same as text for a prompt. Empty if there are none.")


FIND_PRECEDENTS = Operation(
    "find_precedents",
    "The past decisions of a person's that bear on a message. It is a POST so that the message is "
    "in no URL.",
    PrecedentQuery,
    Precedents,
    Rule(ANYONE, About.PERSON),
    Route("POST", "/precedents"),
)

OPERATIONS = (FIND_PRECEDENTS,)
