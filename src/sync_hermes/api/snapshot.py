"""Operations on Snapshot spaces. They have no route, so no key can make the service connect out."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import AfterValidator, Field

from sync_hermes.api.access_rules import OPERATOR, About, CallerKind, Rule
from sync_hermes.api.client import Client
from sync_hermes.api.fields import AboutTeam, Day, Input, Line, Output
from sync_hermes.api.operation import Operation

_PAGE = re.compile(r"(?:https?://)?(?:www\.|v1\.)?snapshot\.(?:box|org)/?#/([^/?]+).*")


def _space_id(text: str) -> str:
    """Extracts a space's id from an id or a link. Nothing is ever sent to the link's address."""
    page = _PAGE.fullmatch(text.lower())
    space = (unquote(page[1]) if page else text).lower().removeprefix("s:")
    if not (re.fullmatch(r"[^\s/?#]{1,100}", space) and space.isprintable()):
        raise ValueError("give its id, such as ens.eth, or its link on snapshot.box")
    if ":" in space:
        raise ValueError("on-chain (Snapshot X) and testnet spaces cannot be imported")
    return space


class SpaceImport(AboutTeam):
    space: Annotated[Line, AfterValidator(_space_id)] = Field(description="Its id, or its link.")
    since: Day | None = Field(None, description="Only proposals that opened from this day on.")
    restart: bool = Field(False, description="Forget the import's progress and its start day.")
    every_minutes: int | None = Field(
        None, ge=0, le=525_600, description="0 imports only on request."
    )


class Skip(StrEnum):
    """Why a vote was not imported as a choice."""

    SPLIT = "split"
    BLANK = "blank"
    SHIELDED = "shielded"
    UNREVEALED = "unrevealed"
    INVALID = "invalid"
    UNKNOWN_TYPE = "unknown_type"
    FLAGGED = "flagged"
    DELETED = "deleted"
    EARLIER = "earlier"


class Holdings(Output):
    choices: int
    people: int
    scenarios: int


class Imported(Output):
    space: str
    team: str
    votes: int = Field(description="Those that no earlier import had dealt with.")
    added: int
    updated: int
    unchanged: int
    first_preferences: int = Field(description="Rankings that were taken as their first option.")
    withdrawn: int = Field(
        description="Choices removed because a later vote is not a single choice."
    )
    skipped: dict[Skip, int]
    notes: list[str]
    team_holds: Holdings
    continues_at: datetime | None = Field(description="The date of the next vote, if any is left.")

    def include(self, earlier: "Imported") -> None:
        for name in ("votes", "added", "updated", "unchanged", "first_preferences", "withdrawn"):
            setattr(self, name, getattr(self, name) + getattr(earlier, name))
        self.skipped = dict(Counter(earlier.skipped) + Counter(self.skipped))
        self.notes = earlier.notes + self.notes


class Space(Output):
    id: int
    space: str
    team: str
    since: date | None
    imported_at: datetime
    finished: bool = Field(description="Whether the latest import came to the last vote.")
    every_minutes: int
    last_job: str | None = Field(description="The state of the latest scheduled import.")


class Spaces(Output):
    spaces: list[Space]


_ALSO_ON_SCHEDULE = OPERATOR | {CallerKind.SERVICE}

IMPORT_SPACE = Operation(
    "import_space",
    "Record the next votes of a Snapshot space. Repeat it while `continues_at` is set.",
    SpaceImport,
    Imported,
    Rule(_ALSO_ON_SCHEDULE, About.TEAM, creates_team=True),
    writes=True,
)
LIST_SPACES = Operation(
    "list_spaces",
    "The Snapshot spaces that have been imported.",
    Input,
    Spaces,
    Rule(_ALSO_ON_SCHEDULE, About.CALLER),
)

OPERATIONS = (IMPORT_SPACE, LIST_SPACES)


def import_in_steps(client: Client, restart: bool = False, **arguments: Any) -> Iterator[Imported]:
    """Imports a whole space, yielding the totals after each step. Each step is committed."""
    total = client.call(IMPORT_SPACE, restart=restart, **arguments)
    yield total
    while total.continues_at:
        earlier, total = total, client.call(IMPORT_SPACE, **arguments)
        total.include(earlier)
        yield total
