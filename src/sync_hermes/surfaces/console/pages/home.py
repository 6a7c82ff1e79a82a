"""The first page: what waits for the person."""

from typing import NamedTuple
from urllib.parse import urlencode

from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.api.ledger.waiting import DISMISS_WAITING, GET_WAITING, WaitingItem
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.roles import is_admin_of, teams_of
from sync_hermes.surfaces.console.subjects import Subject

_MOST_TEAMS = 20


class Undecided(NamedTuple):
    team: str
    candidates: int
    due: int


def _load(visit: Visit) -> Values:
    teams, undecided = teams_of(visit), []
    for team in list(filter(is_admin_of, teams))[:_MOST_TEAMS]:
        due = visit.call(QUERY_HISTORY, team=team.team, due=True, limit=1)
        if due.total or due.candidates:
            undecided.append(Undecided(team.team, due.candidates, due.total))
    return {
        "waiting": visit.call(GET_WAITING, **visit.paged(20)),
        "place_of": _place_of,
        "undecided": undecided,
        "teams": teams[:_MOST_TEAMS],
        "choices": visit.call(LIST_CHOICES, limit=1).total,
    }


def _place_of(item: WaitingItem) -> str:
    places = {
        "ask": path_to("teams", item.team, "questions", item.id.removeprefix("q")),
        "budget": path_to("teams", item.team, "fleet"),
        "choices": f"/profile/pending?{urlencode({'team': item.team})}",
        "contract": path_to("contracts", item.id),
        "principle": f"/profile/principles#{item.id}",
        "draft": f"/profile/drafts#{item.id}",
        "proposal": "/skills",
    }
    return places.get(item.kind) or path_to("tasks", item.id)


_ITEM = Subject(
    "item", GET_WAITING, WaitingItem, lambda one: {"its state": (one.kind, one.since)}, ("id",)
)
PAGES = (Page("/", "home", _load, {"dismiss": Action(DISMISS_WAITING, "Dismissed.", on=_ITEM)}),)
