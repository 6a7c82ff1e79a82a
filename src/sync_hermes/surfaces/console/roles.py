"""The viewer's teams and roles, so that a page offers only what the dispatcher would allow."""

from sync_hermes.api.access import LIST_MEMBERS, LIST_TEAMS, TeamSummary
from sync_hermes.api.access_rules import Role
from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import fold
from sync_hermes.surfaces.console.page import Values, Visit


def teams_of(visit: Visit) -> list[TeamSummary]:
    first = visit.call(LIST_TEAMS, limit=1_000)
    rest = range(1_000, first.total, 1_000)
    pages = (first, *(visit.call(LIST_TEAMS, limit=1_000, offset=offset) for offset in rest))
    return [team for page in pages for team in page.teams]


def is_admin_of(team: TeamSummary) -> bool:
    return team.role is not None and team.role.covers(Role.ADMIN)


def in_team(visit: Visit) -> Values:
    """Returns the team in the path and whether the viewer is its admin, for the tabs."""
    for team in teams_of(visit):
        if fold(team.team) == fold(visit.path["team"]):
            return {"team": team, "is_admin": is_admin_of(team)}
    visit.call(LIST_MEMBERS, team=visit.path["team"])  # Raises the refusal, and audits it.
    raise NotFound("Your teams have just changed. Load the page again.")
