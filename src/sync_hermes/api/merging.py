"""Operations that make one person of two handles, and on the aliases that this leaves."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.fields import Input, Output, Page, PersonHandle
from sync_hermes.api.operation import Operation, Route
from sync_hermes.api.rules import PEOPLE, About, Role, Rule

MOST_SHOWN = 1_000


class NewMerge(Input):
    old: PersonHandle = Field(description="The handle that becomes an alias.")
    into: PersonHandle = Field(description="The handle that stays.")
    keep_keys: bool = Field(
        False, description="Let the keys and sessions of `old` go on, though `into` has had some."
    )


class DroppedChoice(Output):
    team: str
    scenario: str
    person: str = Field(description="The handle that it was recorded under.")
    decided_at: datetime
    choice: str | None = Field(None, description="Only for the operator, or a key's own choice.")
    rationale: str | None = Field(None, description="Likewise.")


class Merged(Output):
    person: str
    alias: str
    moved: int = Field(0, description="Choices of the old handle that stand.")
    dropped: int = Field(0, description="Choices of either handle that lost to the other's.")
    dropped_choices: list[DroppedChoice] = Field([], description=f"The first {MOST_SHOWN:,}.")
    citations: int = Field(0, description="Choices whose `moved_by` was rewritten.")
    roles: dict[str, Role] = Field({}, description="The person's, by team, after the merge.")
    revoked_keys: list[str] = Field([], description="Their ids.")
    notes: list[str] = Field([], description="What became of keys, and of things that both had.")


class AliasQuery(Page):
    person: PersonHandle | None = Field(None, description="By default, all whom you speak for.")


class AliasName(Input):
    alias: PersonHandle


class Alias(Output):
    alias: str
    person: str
    created_at: datetime


class Aliases(Output):
    aliases: list[Alias]
    total: int


_SPOKEN_FOR = Rule(PEOPLE, About.CALLER)

MERGE_PEOPLE = Operation(
    "merge_people",
    "Make one person of two handles, for good. The caller must be able to record for both.",
    NewMerge,
    Merged,
    _SPOKEN_FOR,
    Route("POST", "/people/merge"),
    writes=True,
)
PREVIEW_MERGE = Operation(
    "preview_merge",
    "What a merge would move and drop. It changes nothing.",
    NewMerge,
    Merged,
    _SPOKEN_FOR,
    Route("POST", "/people/merge/preview"),
)
LIST_ALIASES = Operation(
    "list_aliases",
    "The former handles of those for whom the caller may record.",
    AliasQuery,
    Aliases,
    _SPOKEN_FOR,
    Route("GET", "/aliases"),
)
DROP_ALIAS = Operation(
    "drop_alias",
    "Free a former handle for someone else. What was merged stays merged.",
    AliasName,
    Alias,
    _SPOKEN_FOR,
    Route("DELETE", "/aliases"),
    writes=True,
)

OPERATIONS = (MERGE_PEOPLE, PREVIEW_MERGE, LIST_ALIASES, DROP_ALIAS)
