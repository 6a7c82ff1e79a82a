"""A team's fleet: who is healthy, what each does, what is stuck, and what it cost."""

from sync_hermes.api.fleet import rollouts
from sync_hermes.api.fleet.costs import GET_COSTS, CostLine
from sync_hermes.api.fleet.work import GET_FLEET_STATUS
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.roles import in_team
from sync_hermes.surfaces.console.subjects import Subject


def _load(visit: Visit) -> Values:
    team = visit.path["team"]
    return {
        **in_team(visit),
        "fleet": visit.call(GET_FLEET_STATUS, team=team, **visit.paged(50)),
        "costliest": _costliest_tasks(visit, team),
    }


def _costliest_tasks(visit: Visit, team: str) -> list[CostLine]:
    """Returns the costliest tasks, plus the largest with unknown prices, which may cost more."""
    costliest, largest = (
        visit.call(GET_COSTS, team=team, by="task", order=order, limit=10).lines
        for order in ("cost", "tokens")
    )
    return costliest + [line for line in largest if line.unpriced_tokens and line not in costliest]


_ROLLOUT = Subject(
    "rollout",
    GET_FLEET_STATUS,
    rollouts.Rollout,
    lambda one: {
        "which rollout it is": (one.id, one.manifest),
        "its state": (one.state, one.paused),
    },
)
_ACTIONS = {
    "promote": Action(
        rollouts.PROMOTE_ROLLOUT, "It goes to each agent as that checks in.", on=_ROLLOUT
    ),
    "pause": Action(rollouts.PAUSE_ROLLOUT, "Saved.", on=_ROLLOUT),
    "rollback": Action(rollouts.ROLL_BACK_ROLLOUT, "It is rolled back.", on=_ROLLOUT),
}

PAGES = (Page("/teams/{team}/fleet", "fleet", _load, _ACTIONS),)
