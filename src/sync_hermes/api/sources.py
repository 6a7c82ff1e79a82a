"""Operations on saved sources. They have no route, so no key can make the service connect out."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from sync_hermes.api.access_rules import OPERATOR, About, CallerKind, Rule
from sync_hermes.api.choices import Recorded
from sync_hermes.api.fields import AboutTeam, Input, Name, Output, Remark
from sync_hermes.api.operation import Operation


class NewSource(AboutTeam):
    name: Name
    url: Remark = Field(min_length=1, repr=False, description="A PostgreSQL URL. Stored encrypted.")
    query: Remark = Field(min_length=1, description="One SELECT that gives the choice table.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="For dates held as text.")
    every_minutes: int = Field(15, ge=0, le=525_600, description="0 pulls only on request.")


class Source(Output):
    id: int
    name: str
    team: str
    query: str
    every_minutes: int
    pulled_at: datetime | None
    last_job: str | None = Field(description="The state of the latest scheduled pull.")


class Sources(Output):
    sources: list[Source]


class SourceName(Input):
    name: Name


class Pull(SourceName):
    skip_bad: bool = False


_ALSO_ON_SCHEDULE = Rule(OPERATOR | {CallerKind.SERVICE}, About.CALLER)

ADD_SOURCE = Operation(
    "add_source",
    "Save a read-only query against a PostgreSQL database, or replace the one of that name.",
    NewSource,
    Source,
    Rule(OPERATOR, About.TEAM, creates_team=True),
    writes=True,
)
LIST_SOURCES = Operation("list_sources", "The saved sources.", Input, Sources, _ALSO_ON_SCHEDULE)
PULL_SOURCE = Operation(
    "pull_source",
    "Record the rows of a saved source that are new or changed since its last pull.",
    Pull,
    Recorded,
    _ALSO_ON_SCHEDULE,
    writes=True,
)
REMOVE_SOURCE = Operation(
    "remove_source",
    "Forget a saved source. The choices that came from it stay.",
    SourceName,
    Source,
    Rule(OPERATOR, About.CALLER),
    writes=True,
)

OPERATIONS = (ADD_SOURCE, LIST_SOURCES, PULL_SOURCE, REMOVE_SOURCE)
