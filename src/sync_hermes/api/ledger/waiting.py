"""Lists what is waiting for a person. Their own agent relays it, as we send no notifications."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import ANY_KEY, ANYONE, About, Rule
from sync_hermes.api.fields import AboutPerson, Input, Name, Output, Page
from sync_hermes.api.operation import Operation, Route


class WaitingQuery(AboutPerson, Page):
    pass


class WaitingItem(Output):
    id: str = Field(description="The waiting task, draft or other item.")
    kind: str = Field(
        description="For a task: `question`, `review`, `stuck` or `finished`. Else `ask` (a team "
        "question), `proposal`, `draft`, `choices` (recorded by others), `principle`, "
        "`contract`, or a fleet's `rescue` or `budget`."
    )
    team: str
    since: datetime
    text: str = Field(description="One sentence to relay. What others wrote is in quotes.")
    memory_writeback: str | None


class Waiting(Output):
    items: list[WaitingItem]
    total: int


class Dismissal(Input):
    ids: list[Name] = Field(min_length=1, max_length=1_000)


class Dismissed(Output):
    dismissed: list[str]


GET_WAITING = Operation(
    "get_waiting",
    "What waits for the user: questions, reviews, stuck or finished work, proposals, drafts.",
    WaitingQuery,
    Waiting,
    Rule(ANYONE, About.PERSON),
    Route("GET", "/waiting"),
    tool=True,
)
DISMISS_WAITING = Operation(
    "dismiss_waiting",
    "Drop stuck or finished work from the list, once relayed. It returns if its state changes.",
    Dismissal,
    Dismissed,
    Rule(ANY_KEY, About.PERSON),
    Route("POST", "/waiting/dismiss"),
    tool=True,
    writes=True,
)

OPERATIONS = (GET_WAITING, DISMISS_WAITING)
