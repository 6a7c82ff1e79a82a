"""Every choice belongs to a team, so one that is not shared goes into its person's private team.

A private team has no members. So it appears in no list, and does not make its person an admin.
"""

from sqlalchemy import Index, Select, Table, insert, select

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.access.tables import teams
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.named import Named
from sync_hermes.core.schema import metadata, owned_by
from sync_hermes.core.text import fold

_MARK = "~"

private_teams = Table(
    "private_teams",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    owned_by("person_id", "people"),
    Index(None, "person_id"),  # A merge can leave someone with two.
)


def private_teams_of(person: Named) -> Select[int]:
    return select(private_teams.c.team_id).filter_by(person_id=person.id)


def ensure_private_team(call: Call, person: Named) -> Named:
    """Returns the person's private team, creating it if needed. Requires the tenant's lock."""
    theirs = select(teams.c.id, teams.c.handle).where(teams.c.id.in_(private_teams_of(person)))
    if found := call.db.execute(theirs.order_by(teams.c.id)).first():
        return Named(*found)
    handle = _MARK + person.handle.replace("/", "-")[:150]
    if directory.find_team(call, handle):
        handle += f"-{call.id}"
    team = directory.ensure_team(call, handle)
    call.db.execute(insert(private_teams).values(team_id=team.id, person_id=person.id))
    return team


def private_team_owner(call: Call, team: Named) -> int | None:
    if not team.handle.startswith(_MARK):
        return None
    owner: int | None = call.db.scalar(select(private_teams.c.person_id).filter_by(team_id=team.id))
    return owner


def check_name(handle: str) -> None:
    """Rejects a name for a new team that could be mistaken for a private team's."""
    if fold(handle).startswith(_MARK):
        raise Invalid(f"A name that starts with {_MARK} is kept for private choices. Take another.")


def check_shared(call: Call, team: Named) -> None:
    if private_team_owner(call, team):
        raise Conflict(f"'{team.handle}' holds one person's private choices. Name another team.")
