"""Whether profiles add to what agents know, in one of an admin's teams."""

from sync_hermes.api.shadow import EVALUATE_TEAM
from sync_hermes.surfaces.console.page import Page, Values, Visit
from sync_hermes.surfaces.console.pages.roles import runs, teams_of


def _load(visit: Visit) -> Values:
    teams = [team.team for team in teams_of(visit) if runs(team)]
    chosen = visit.query.get("team") or next(iter(teams), None)
    return {"teams": teams, "report": chosen and visit.call(EVALUATE_TEAM, team=chosen)}


PAGES = (Page("/admin/agent-eval", "evaluation", _load),)
