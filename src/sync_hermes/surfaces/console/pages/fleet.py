"""A team's fleet: who is healthy, what each does, what is stuck, and what it cost."""

from sync_hermes.api.fleet import rollouts
from sync_hermes.api.fleet.costs import GET_COSTS
from sync_hermes.api.fleet.work import GET_FLEET_STATUS
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.pages.roles import in_team


def _load(visit: Visit) -> Values:
    team = visit.path["team"]
    return {
        **in_team(visit),
        "fleet": visit.call(GET_FLEET_STATUS, team=team, **visit.paged(50)),
        "dearest": visit.call(GET_COSTS, team=team, by="task", limit=10).lines,
    }


_ACTIONS = {
    "promote": Action(rollouts.PROMOTE_ROLLOUT, "It goes to each agent as that checks in."),
    "pause": Action(rollouts.PAUSE_ROLLOUT, "Saved."),
    "rollback": Action(rollouts.ROLL_BACK_ROLLOUT, "It is rolled back."),
}

PAGES = (Page("/teams/{team}/fleet", "fleet", _load, _ACTIONS),)
