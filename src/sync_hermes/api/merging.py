"""Operations that merge two handles of one person, and manage the resulting aliases."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, Role, Rule
from sync_hermes.api.fields import Input, Output, Page, PersonHandle, TeamHandle
from sync_hermes.api.operation import Operation, Route

MOST_SHOWN = 1_000


class NewMerge(Input):
    old: PersonHandle = Field(description="The handle that becomes an alias.")
    into: PersonHandle = Field(description="The handle that stays.")
    keep_keys: bool = Field(
        False,
        description="Keep the keys and sessions of `old` valid, even if `into` has had its own.",
    )


class DroppedChoice(Output):
    team: str
    scenario: str
    person: str = Field(description="The handle that it was recorded under.")
    decided_at: datetime
    choice: str | None = Field(None, description="Only for the operator, or a key's own choice.")
    rationale: str | None = Field(None, description="Shown only where `choice` is.")


class Merged(Output):
    person: str
    alias: str
    alias_teams: list[str] | None = Field(
        None, description="The teams in which the alias applies. Null means all."
    )
    moved: int = Field(0, description="Choices of the old handle that were kept.")
    dropped: int = Field(
        0, description="Choices of either handle that were dropped for the other's."
    )
    dropped_choices: list[DroppedChoice] = Field([], description=f"The first {MOST_SHOWN:,}.")
    citations: int = Field(0, description="Choices whose `moved_by` was rewritten.")
    roles: dict[str, Role] = Field(
        {}, description="The person's role in each team, after the merge."
    )
    revoked_keys: list[str] = Field([], description="Their ids.")
    notes: list[str] = Field([], description="What became of keys, and of things that both had.")


class AliasQuery(Page):
    person: PersonHandle | None = Field(None, description="By default, all whom you speak for.")


class AliasName(Input):
    alias: PersonHandle
    team: TeamHandle | None = Field(None, description="By default, every team in which it applies.")


class Alias(Output):
    alias: str
    person: str
    team: str | None = Field(description="The team in which it applies. Null means all.")
    created_at: datetime


class Aliases(Output):
    aliases: list[Alias]
    total: int


_SPOKEN_FOR = Rule(PEOPLE, About.CALLER)

MERGE_PEOPLE = Operation(
    "merge_people",
    "Merge two handles into one person, permanently. An admin's alias applies in their teams only.",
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
    "The former handles of those for whom the caller speaks.",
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
