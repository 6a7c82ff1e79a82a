"""Operations on the profile, on corrections of it and on feedback about it."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import ANY_KEY, ANYONE, PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Input, Name, Output, Page, PathName, Remark, Text
from sync_hermes.api.operation import A2aSkill, Operation, Route
from sync_hermes.api.precedents import Precedent
from sync_hermes.api.principles import Principle

LOW_CONFIDENCE = 0.4

MAX_TEXTS = 1_000
MAX_TEXT_CHARACTERS = 200_000


class ProfileQuery(AboutPerson):
    situation: Remark = Field(
        "", description="The decision at hand, in a sentence, to find precedents for."
    )


class Evidence(Output):
    signal: str
    scenario: str
    question: str = Field(description="Shortened.")
    choice: str
    quote: str = Field(description="A verbatim span of the person's rationale.")


class SignalScore(Output):
    name: str
    label: str
    score: float = Field(description="From -1 to 1. At 0, weighed as the reference weighs it.")
    low: float = Field(description="With `high`, a 95% interval.")
    high: float
    established: bool = Field(description="Weighed more than others do, beyond chance.")
    disputed: bool = Field(False, description="The person says that it does not describe them.")
    reasons: int = Field(description="Distinct reasons that show it.")
    share: float = Field(0, description="Their share of all reasons, recent ones weighing more.")
    offered: int = Field(description="Choices in which only some options stood for it.")
    taken: int = Field(description="Of those, how many went to such an option.")
    evidence: list[Evidence]


class Pattern(Output):
    label: str = Field(examples=["transparency in resource allocation"])
    signal: str
    category: str
    reasons: int = Field(description="Distinct reasons in this category that show the signal.")
    out_of: int = Field(description="All distinct reasons in this category.")
    low: float = Field(description="With `high`, a 95% interval of that share.")
    high: float
    evidence: list[Evidence]


class Period(Output):
    reasons: int = Field(description="Distinct, dated reasons that show the signal.")
    out_of: int = Field(description="All distinct, dated reasons.")


class SignalChange(Output):
    signal: str
    direction: Literal["more", "less"]
    since: date = Field(description="The first day of the later period, in UTC.")
    earlier: Period
    later: Period


class Situation(Output):
    category: str | None = Field(description="The kind of decision that this seems to be.")
    reasons: int = Field(description="Distinct reasons that the person gave in decisions like it.")
    signals: dict[str, int] = Field(description="How many of those show each signal, most first.")
    precedents: list[Evidence] = Field(description="The closest of those reasons.")


class InterviewSignal(Output):
    name: str
    label: str
    offered: int = Field(description="Answered dilemmas in which an option stood for it.")
    taken: int = Field(description="Of those, how many went to that option.")
    reasons: int = Field(description="Distinct whys that show it.")
    evidence: list[Evidence] = Field(description="From those whys. `scenario` is the dilemma's id.")


class Interviewed(Output):
    """Answers to made-up dilemmas. They move the scores, and establish nothing."""

    answers: int
    weight: float = Field(description="Of one answer, where a real reason weighs 1.")
    leanings: list[str] = Field(
        description="Taken more often than chance explains; clearest first."
    )
    signals: list[InterviewSignal] = Field(description="Those offered or cited, most taken first.")


class StoredProfile(Output):
    """All that is learned ahead of a read."""

    person: str
    choices_count: int
    reasons_count: int = Field(description="Distinct rationales that show a signal.")
    compared_with_teammates: bool = Field(description="If false, with the built-in reference.")
    model_confidence: float = Field(
        description="At least this share of the person's next reasons should cite one of the two "
        f"signals that they cite most. From 0 to 1; low under {LOW_CONFIDENCE}."
    )
    context_block: str = Field(description="For a prompt. It is the same whatever the situation.")
    principles: list[Principle] = Field([], description="The confirmed ones, stated ones first.")
    signals: list[SignalScore] = Field(description="Every signal, strongest first.")
    patterns: list[Pattern]
    usual_choices: dict[str, int] = Field(description="Options chosen again and again.")
    changes: list[SignalChange] = Field([], description="Over time, beyond chance; clearest first.")
    interview: Interviewed | None = Field(None, description="Hypothetical, unlike all else here.")


class Profile(StoredProfile):
    read_id: str = Field(description="Names this read, in feedback and in the audit log.")
    precedents: list[Precedent] = Field([], description="Those near the situation, nearest first.")
    situation: Situation | None = None


class NewFeedback(Input):
    read_id: Name = Field(description="Of the profile read that the advice was based on.")
    useful: bool = Field(description="True for 👍, false for 👎.")
    comment: Remark | None = Field(None, description="What the user added, in their words.")


class Feedback(Output):
    read_id: str
    useful: bool
    comment: str | None
    given_at: datetime
    read_at: datetime
    revision: str = Field(description="Of the profile as it was read.")


class FeedbackQuery(AboutPerson, Page):
    pass


class FeedbackList(Output):
    feedback: list[Feedback]
    total: int


class NewDispute(AboutPerson):
    signal: Name = Field(examples=["thrift"])
    note: Remark | None = Field(None, description="Why. It is listed, and never shown to an agent.")


class NewWithdrawal(AboutPerson):
    quote: Text = Field(description="A sentence of a rationale, or enough of it to tell it apart.")


class Correction(Output):
    id: str
    kind: Literal["dispute", "withdrawal"]
    made_at: datetime
    signal: str | None = Field(None, description="Set for a dispute.")
    note: str | None = None
    quote: str | None = Field(None, description="Set for a withdrawal.")
    scenarios: list[str] = Field([], description="Those in which the quote was withdrawn.")


class CorrectionQuery(AboutPerson, Page):
    pass


class Corrections(Output):
    corrections: list[Correction]
    total: int


class CorrectionId(Input):
    id: PathName


class Texts(Input):
    texts: list[Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]] = Field(
        max_length=MAX_TEXTS
    )


class ScoredTexts(Output):
    texts: list[dict[str, float]] = Field(
        description="For each text in turn, every signal, from 0 to 1."
    )


GET_PROFILE = Operation(
    "get_profile",
    "How the user decides: fetch before advising or drafting. Gives their principles, "
    "their measured profile, a read_id and, for a situation, the past decisions that bear on it.",
    ProfileQuery,
    Profile,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/profile"),
    tool=True,
    quick=True,
    skill=A2aSkill("get_user_profile", "Your decision profile", "How do I tend to decide?"),
)
SUBMIT_FEEDBACK = Operation(
    "submit_feedback",
    "Record the user's 👍 or 👎 on advice from their profile. A later thumb on the same read_id "
    "replaces the earlier.",
    NewFeedback,
    Feedback,
    Rule(ANY_KEY, About.PERSON),
    Route("POST", "/feedback"),
    tool=True,
    writes=True,
)
LIST_FEEDBACK = Operation(
    "list_feedback",
    "A person's feedback, each with the read that it is about, newest first.",
    FeedbackQuery,
    FeedbackList,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/feedback"),
)
DISPUTE_SIGNAL = Operation(
    "dispute_signal",
    "Say that a signal does not describe you. It is then never established, or shown as a leading "
    "one.",
    NewDispute,
    Correction,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/corrections/disputes"),
    writes=True,
)
WITHDRAW_QUOTE = Operation(
    "withdraw_quote",
    "Take a sentence out of evidence and precedents, wherever you said it. The choice stays.",
    NewWithdrawal,
    Correction,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/corrections/withdrawals"),
    writes=True,
)
LIST_CORRECTIONS = Operation(
    "list_corrections",
    "A person's disputes and withdrawals, newest first.",
    CorrectionQuery,
    Corrections,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/corrections"),
)
UNDO_CORRECTION = Operation(
    "undo_correction",
    "Take back one's own dispute or withdrawal.",
    CorrectionId,
    Correction,
    Rule(PEOPLE, About.CALLER),
    Route("DELETE", "/corrections/{id}"),
    writes=True,
)
SCORE_TEXTS = Operation(
    "score_texts",
    "How far each text draws on each signal. Stores nothing.",
    Texts,
    ScoredTexts,
    Rule(PEOPLE, About.CALLER),
    Route("POST", "/signals", max_body=16 << 20),
)

OPERATIONS = (
    GET_PROFILE,
    SUBMIT_FEEDBACK,
    LIST_FEEDBACK,
    DISPUTE_SIGNAL,
    WITHDRAW_QUOTE,
    LIST_CORRECTIONS,
    UNDO_CORRECTION,
    SCORE_TEXTS,
)
