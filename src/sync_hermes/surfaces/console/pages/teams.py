"""How a team decides, and who is in it."""

from sync_hermes.api import access, invites, team_views, visibility
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.text import fold, one_line
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.roles import in_team, teams_of
from sync_hermes.surfaces.console.subjects import Subject


def _views(visit: Visit) -> Values:
    values, query = in_team(visit), dict(visit.path)
    kind, _, chosen = visit.query.get("within", "").partition(":")
    if kind in ("category", "quarter"):
        query[kind] = chosen
    return values | {
        "map": visit.call(team_views.GET_ALIGNMENT_MAP, **query),
        "alignment": visit.call(team_views.GET_TEAM_ALIGNMENT, **query, limit=5),
        "voice": visit.call(team_views.GET_VOICE_EQUITY, **query),
        "faults": visit.call(team_views.GET_FAULT_LINES, **query, **visit.asked("limit")),
    }


def _members(visit: Visit) -> Values:
    values = in_team(visit)
    values["members"] = visit.call(access.LIST_MEMBERS, **visit.path, **visit.paged(50))
    if values["is_admin"]:
        paged = visit.paged(50, "grants")
        values["grants"] = visit.call(visibility.LIST_GRANTS, **visit.path, **paged)
        paged = visit.paged(50, "invites")
        values["invites"] = visit.call(invites.LIST_INVITES, **visit.path, **paged)
    return values


def _create_team(visit: Visit, form: Form) -> access.Member:
    name, taken = (
        one_line(form.fields.get("team", "")),
        Conflict("That name is taken. Try another."),
    )
    if any(fold(team.team) == fold(name) for team in teams_of(visit)):
        raise taken
    try:
        return visit.send(access.ADD_MEMBER, form)
    except NotFound:
        raise taken from None


def _invite(visit: Visit, form: Form) -> invites.IssuedInvite:
    return visit.send(invites.CREATE_INVITE, form, url=visit.base_url)


def _to_members(_: Visit, member: access.Member) -> str:
    return path_to("teams", member.team, "members")


_MEMBER = Subject("member", access.LIST_MEMBERS, access.Member, keys=("person",))
_INVITE = Subject("invite", invites.LIST_INVITES, invites.Invite, keys=("person",))
_GRANT = Subject("grant", visibility.LIST_GRANTS, visibility.Grant, keys=("person",))
_TEAM = Subject(
    "team",
    access.LIST_TEAMS,
    access.TeamSummary,
    lambda one: {"what agents may read": one.closed},
    ("team",),
)
_REMOVED = "The member is removed. Their choices stay theirs."
_MEMBER_ACTIONS = {
    "add": Action(access.ADD_MEMBER, "Saved. They are in the team.", on=NOTHING_SHOWN),
    "role": Action(access.ADD_MEMBER, "The role is set.", on=_MEMBER),
    "remove": Action(access.REMOVE_MEMBER, _REMOVED, on=_MEMBER),
    "remove_named": Action(access.REMOVE_MEMBER, _REMOVED, on=NOTHING_SHOWN),
    "leave": Action(
        access.REMOVE_MEMBER, "You have left the team.", then=lambda *_: "/teams", on=_MEMBER
    ),
    "invite": Action(invites.CREATE_INVITE, None, _invite, on=NOTHING_SHOWN),
    "uninvite": Action(invites.WITHDRAW_INVITE, "The invite is withdrawn.", on=_INVITE),
    "grant": Action(visibility.GRANT_ACCESS, None, on=NOTHING_SHOWN),
    "revoke": Action(visibility.REVOKE_ACCESS, "The grant has ended.", on=_GRANT),
    "access": Action(
        visibility.SET_VIEW_ACCESS, "Saved. It holds from an agent's next call.", on=_TEAM
    ),
}

PAGES = (
    Page(
        "/teams",
        "teams",
        lambda visit: {"teams": teams_of(visit)},
        {
            "found": Action(
                access.ADD_MEMBER, "The team is ready.", _create_team, _to_members, on=NOTHING_SHOWN
            )
        },
    ),
    # The question is sent by POST, so that it stays out of browser history and proxy logs.
    Page(
        "/teams/{team}",
        "team",
        _views,
        {"ask": Action(team_views.FIND_RELEVANT_VOICES, None, on=NOTHING_SHOWN)},
    ),
    Page("/teams/{team}/members", "members", _members, _MEMBER_ACTIONS),
)
