"""An admin's report on whether profiles improve the prediction of a team's choices."""

from sync_hermes.api.evaluation import EVALUATE_TEAM
from sync_hermes.surfaces.console.page import Page, Values, Visit
from sync_hermes.surfaces.console.roles import is_admin_of, teams_of


def _load(visit: Visit) -> Values:
    teams = [team.team for team in teams_of(visit) if is_admin_of(team)]
    chosen = visit.query.get("team") or next(iter(teams), None)
    return {"teams": teams, "report": chosen and visit.call(EVALUATE_TEAM, team=chosen)}


PAGES = (Page("/admin/agent-eval", "evaluation", _load),)
