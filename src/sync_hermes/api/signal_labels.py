"""Operations on signal labels: the signals that a model found in each of a person's reasons."""

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Name, Output, RowNumber
from sync_hermes.api.operation import Operation, Route

MOST_DIFFERENCES = 90  # Each can be a field of the console's form, which allows 100.


class Label(Output):
    signal: str
    weighs: str = Field(description="What the signal means.", examples=["money and resources"])
    quote: str


class LabelDifference(Output):
    choice_id: int
    question: str = Field(description="Shortened.")
    choice: str
    reason: str = Field(description="Shortened.")
    added: list[Label] = Field(description="The reader found these, and they do not count now.")
    removed: list[Label] = Field(description="These count now, and the reader did not find them.")


class LabelBatch(Output):
    revision: str = Field(description="Identifies this batch, exactly as it is shown here.")
    differences: list[LabelDifference] = Field(description=f"The newest {MOST_DIFFERENCES}.")
    agreeing: int = Field(description="Choices of the batch that keep their signals and quotes.")
    more: int = Field(description="Differences that wait for the next batch.")
    confirmed: int = Field(description="Choices whose labels were confirmed earlier.")


class LabelReview(AboutPerson):
    revision: Name = Field(description="The `revision` of the batch that the person saw.")
    reject: list[RowNumber] = Field(
        [],
        max_length=MOST_DIFFERENCES,
        description="The `choice_id` of each difference to reject. Its current signals stay.",
    )


class ReviewedLabels(Output):
    confirmed: int
    rejected: int


class LabelUndoing(AboutPerson):
    choice_id: RowNumber | None = Field(None, description="By default, all of their choices.")


class UndoneLabels(Output):
    undone: int = Field(description="Choices that had confirmed labels.")


LIST_LABELS = Operation(
    "list_labels",
    "The batch of a reader's signal labels that awaits review, as differences from the current "
    "signals.",
    AboutPerson,
    LabelBatch,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/labels"),
)
REVIEW_LABELS = Operation(
    "review_labels",
    "Confirm a batch of signal labels, with exceptions. Refused if it changed since it was listed.",
    LabelReview,
    ReviewedLabels,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/labels/review"),
    writes=True,
)
UNDO_LABELS = Operation(
    "undo_labels",
    "Delete a reader's signal labels, confirmed or waiting, so that the built-in model's signals "
    "count again.",
    LabelUndoing,
    UndoneLabels,
    Rule(PEOPLE, About.PERSON),
    Route("DELETE", "/labels"),
    writes=True,
)

OPERATIONS = (LIST_LABELS, REVIEW_LABELS, UNDO_LABELS)
