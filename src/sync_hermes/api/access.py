"""Operations on teams and keys."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import ANY_KEY, PEOPLE, About, CallerKind, Role, Rule, Scope
from sync_hermes.api.fields import (
    AboutPerson,
    AboutTeam,
    Input,
    Name,
    Output,
    Page,
    PathName,
    PersonHandle,
    SamePerson,
)
from sync_hermes.api.operation import Operation, Route


class Identity(Output):
    person: str
    kind: CallerKind
    key_id: str
    scopes: list[str]
    orchestrator: str | None = Field(
        None, description="The URL of the tenant's orchestrator, if any."
    )


class NewMember(AboutTeam):
    person: PersonHandle
    role: Role | None = Field(None, description="By default their current role, or member if new.")
    same_person: SamePerson = False


class Membership(AboutTeam):
    person: PersonHandle


class Member(Output):
    team: str
    person: str
    role: Role


class MemberQuery(AboutTeam, Page):
    pass


class Members(Output):
    members: list[Member]
    total: int


class TeamSummary(Output):
    team: str
    members: int
    role: Role | None = Field(description="The caller's role. Null with only a read grant.")
    closed: bool = Field(False, description="Whether its views are closed to agents' direct calls.")


class Teams(Output):
    teams: list[TeamSummary]
    total: int


class NewKey(AboutPerson):
    human: bool = Field(
        False, description="A human key is for the person themselves. Never give it to an agent."
    )
    scopes: frozenset[Scope] = frozenset()
    label: Name | None = Field(None, description="A reminder of where the key is used.")


class Key(Output):
    id: str
    person: str
    kind: CallerKind
    scopes: list[str]
    label: str | None
    created_at: datetime
    revoked_at: datetime | None


class IssuedKey(Key):
    key: str = Field(description="Shown this once. Only its hash is stored.")


class KeyQuery(AboutPerson, Page):
    pass


class Keys(Output):
    keys: list[Key]
    total: int


class KeyId(Input):
    id: PathName


GET_IDENTITY = Operation(
    "get_identity",
    "Whose key this is, and of what kind.",
    Input,
    Identity,
    Rule(ANY_KEY, About.CALLER),
    Route("GET", "/me"),
)
ADD_MEMBER = Operation(
    "add_member",
    "Add a person to a team, or set their role. Creates the team and the person where missing.",
    NewMember,
    Member,
    Rule(PEOPLE, About.TEAM, Role.ADMIN, creates_team=True),
    Route("POST", "/team/{team}/members"),
    writes=True,
)
REMOVE_MEMBER = Operation(
    "remove_member",
    "Leave a team or, as an admin, remove a member. The person keeps their choices.",
    Membership,
    Member,
    Rule(PEOPLE, About.TEAM),
    Route("DELETE", "/team/{team}/members"),
    writes=True,
)
LIST_MEMBERS = Operation(
    "list_members",
    "A team's members and their roles.",
    MemberQuery,
    Members,
    Rule(PEOPLE, About.TEAM),
    Route("GET", "/team/{team}/members"),
)
LIST_TEAMS = Operation(
    "list_teams",
    "The caller's teams, including those with a read grant. The operator gets all of the tenant's.",
    Page,
    Teams,
    Rule(PEOPLE, About.CALLER),
    Route("GET", "/teams"),
)
CREATE_KEY = Operation(
    "create_key",
    "Make a key for a person.",
    NewKey,
    IssuedKey,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/keys"),
    writes=True,
)
LIST_KEYS = Operation(
    "list_keys",
    "The caller's keys; for the operator, one person's or everyone's.",
    KeyQuery,
    Keys,
    Rule(PEOPLE, About.CALLER),
    Route("GET", "/keys"),
)
REVOKE_KEY = Operation(
    "revoke_key",
    "Revoke a key. Its next call is refused, on every worker.",
    KeyId,
    Key,
    Rule(PEOPLE, About.CALLER),
    Route("DELETE", "/keys/{id}"),
    writes=True,
)

OPERATIONS = (
    GET_IDENTITY,
    ADD_MEMBER,
    REMOVE_MEMBER,
    LIST_MEMBERS,
    LIST_TEAMS,
    CREATE_KEY,
    LIST_KEYS,
    REVOKE_KEY,
)
