"""The viewer's teams. A page offers only what their role allows, and the door checks again."""

from sync_hermes.api.access import LIST_MEMBERS, LIST_TEAMS, TeamSummary
from sync_hermes.api.rules import Role
from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import fold
from sync_hermes.surfaces.console.page import Values, Visit


def teams_of(visit: Visit) -> list[TeamSummary]:
    first = visit.call(LIST_TEAMS, limit=1_000)
    rest = range(1_000, first.total, 1_000)
    pages = (first, *(visit.call(LIST_TEAMS, limit=1_000, offset=offset) for offset in rest))
    return [team for page in pages for team in page.teams]


def runs(team: TeamSummary) -> bool:
    return team.role is not None and team.role.covers(Role.ADMIN)


def in_team(visit: Visit) -> Values:
    """What the heading and tabs of a team's pages need."""
    for team in teams_of(visit):
        if fold(team.team) == fold(visit.path["team"]):
            return {"team": team, "is_admin": runs(team)}
    visit.call(LIST_MEMBERS, team=visit.path["team"])  # So that the refusal is audited.
    raise NotFound("Your teams have just changed. Load the page again.")
