"""Operations on who may see a team's views, and who is named in them."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access import MemberQuery, Membership
from sync_hermes.api.access_rules import PEOPLE, About, Role, Rule
from sync_hermes.api.fields import AboutPerson, AboutTeam, Moment, Output, SamePerson
from sync_hermes.api.operation import Operation, Route


class NewGrant(Membership):
    expires_at: Moment | None = Field(None, description="By default it lasts until it is revoked.")
    same_person: SamePerson = False


class Grant(Output):
    team: str
    person: str
    is_new_person: bool = Field(False, description="The grant created them. Check the spelling.")
    granted_at: datetime
    expires_at: datetime | None


class Grants(Output):
    grants: list[Grant] = Field(description="Those that have not expired.")
    total: int


class NewViewAccess(AboutTeam):
    closed: bool


class ViewAccess(Output):
    team: str
    closed: bool = Field(description="Agents reach its views through the orchestrator only.")


class NewNaming(AboutPerson):
    named: bool


class Naming(Output):
    person: str
    named: bool


_ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)

GRANT_ACCESS = Operation(
    "grant_access",
    "Let a non-member read a team's views. Creates the person where missing.",
    NewGrant,
    Grant,
    _ADMINS,
    Route("POST", "/team/{team}/grants"),
    writes=True,
)
REVOKE_ACCESS = Operation(
    "revoke_access",
    "End a read grant. The next call is refused.",
    Membership,
    Grant,
    _ADMINS,
    Route("DELETE", "/team/{team}/grants"),
    writes=True,
)
LIST_GRANTS = Operation(
    "list_grants",
    "Who may read a team's views besides its members.",
    MemberQuery,
    Grants,
    _ADMINS,
    Route("GET", "/team/{team}/grants"),
)
SET_VIEW_ACCESS = Operation(
    "set_view_access",
    "Close a team's views to agents' direct calls, or open them again.",
    NewViewAccess,
    ViewAccess,
    Rule(PEOPLE, About.TEAM, Role.OWNER),
    Route("POST", "/team/{team}/view-access"),
    writes=True,
)
GET_NAMING = Operation(
    "get_naming",
    "Whether a person may be named in team views and suggestions.",
    AboutPerson,
    Naming,
    Rule(PEOPLE, About.PERSON),
    Route("GET", "/naming"),
)
SET_NAMING = Operation(
    "set_naming",
    "Opt out of being named in team views and suggestions, or back in. The votes still count.",
    NewNaming,
    Naming,
    Rule(PEOPLE, About.PERSON),
    Route("POST", "/naming"),
    writes=True,
)

OPERATIONS = (GRANT_ACCESS, REVOKE_ACCESS, LIST_GRANTS, SET_VIEW_ACCESS, GET_NAMING, SET_NAMING)
