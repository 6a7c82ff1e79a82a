"""Operations on invites: an admin's, and those of whoever holds the link."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access import MemberQuery, Membership
from sync_hermes.api.access_rules import PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.fields import Input, Line, Output
from sync_hermes.api.operation import Operation, Route
from sync_hermes.api.sign_ins import StartedSession

JOIN_PATH = "/join"
TOKEN_PREFIX = "sync_invite_"
FIRST_PAGE = "/profile/settings"  # Where a newcomer can make a key of their own.


class NewInvite(Membership):
    url: Line = Field(description="The service's address, as the person's machine reaches it.")
    role: Role = Field(Role.MEMBER, description="A member who already has a higher role keeps it.")
    days: int = Field(7, ge=1, le=30, description="How long it is valid.")


class Invite(Output):
    id: str
    team: str
    person: str
    role: Role
    invited_by: str | None = Field(description="Null for the operator.")
    expires_at: datetime


class IssuedInvite(Invite):
    url: str = Field(description="Shown this once. Whoever holds it can become the person.")
    is_new_person: bool = Field(description="If false, the invite claims an existing handle.")
    is_new_team: bool


class Invites(Output):
    invites: list[Invite] = Field(description="Those that are open.")
    total: int


class OwnInvite(Invite):
    orchestrator: str | None = Field(description="The URL of the tenant's orchestrator, if any.")


class Acceptance(Input):
    url: Line = Field(description="The service's address, as the person's browser reaches it.")


class Joined(Output):
    person: str
    team: str
    role: Role
    key_id: str
    key: str = Field(description="An agent key, shown this once.")
    console_url: str = Field(description="Signs the person in, once. Never give it to their agent.")
    console_url_expires_at: datetime


_ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)
_INVITEE = Rule(frozenset({CallerKind.INVITEE}), About.PERSON)

CREATE_INVITE = Operation(
    "create_invite",
    "Make a one-time link with which a person joins a team, in place of any earlier one. "
    "Creates the team and the person where missing.",
    NewInvite,
    IssuedInvite,
    Rule(PEOPLE, About.TEAM, Role.ADMIN, creates_team=True),
    Route("POST", "/team/{team}/invites"),
    writes=True,
)
LIST_INVITES = Operation(
    "list_invites",
    "A team's open invites, without their links.",
    MemberQuery,
    Invites,
    _ADMINS,
    Route("GET", "/team/{team}/invites"),
)
WITHDRAW_INVITE = Operation(
    "withdraw_invite",
    "End a person's open invite, at once.",
    Membership,
    Invite,
    _ADMINS,
    Route("DELETE", "/team/{team}/invites"),
    writes=True,
)
GET_INVITE = Operation(
    "get_invite",
    "Who is invited to what. Send the link's last part as the bearer token. The link stays valid.",
    Input,
    OwnInvite,
    _INVITEE,
    Route("GET", "/invite"),
)
ACCEPT_INVITE = Operation(
    "accept_invite",
    "Join the team, and get an agent key and a link into the console. Send the last part of the "
    "invite's link as the bearer token. This uses up the link.",
    Acceptance,
    Joined,
    _INVITEE,
    Route("POST", "/invite/accept"),
    writes=True,
)
SIGN_IN_BY_INVITE = Operation(
    "sign_in_by_invite",
    "Join the team, and get a console session but no key. The console calls it.",
    Input,
    StartedSession,
    _INVITEE,
    writes=True,
)

OPERATIONS = (
    CREATE_INVITE,
    LIST_INVITES,
    WITHDRAW_INVITE,
    GET_INVITE,
    ACCEPT_INVITE,
    SIGN_IN_BY_INVITE,
)
