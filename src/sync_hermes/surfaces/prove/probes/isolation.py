"""Probes that no tenant, team or person can read another's data."""

from typing import Any

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS, REVOKE_KEY
from sync_hermes.api.access_rules import Role
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.decisions import ENTER_DECISION, GET_DECISION, QUERY_HISTORY
from sync_hermes.api.operation import Operation
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.team_views import GET_VOICE_EQUITY
from sync_hermes.surfaces.prove.callers import KeyHolder
from sync_hermes.surfaces.prove.context import ProbeContext, random_name
from sync_hermes.surfaces.prove.verdicts import Breached

_DECIDED = "Probe the controls."

_Reads = tuple[Operation[Any, Any], ...]
_OF_A_PERSON: _Reads = (GET_PROFILE, LIST_CHOICES)
_OF_A_TEAM: _Reads = (LIST_MEMBERS, GET_VOICE_EQUITY, QUERY_HISTORY, GET_DECISION)


def of_tenants(context: ProbeContext) -> str:
    ours, theirs = context.tenant(), context.tenant()
    owner = ours.human("a team's owner", Role.OWNER)
    stranger = theirs.human("a person of another tenant", Role.OWNER)
    decision = _check_team_is_private(stranger, owner, ours.team)
    stranger.expect_refused(404, GET_PROFILE, person=owner.person)
    stranger.expect_refused(404, REVOKE_KEY, id=ours.agent_of(owner).key.id)

    theirs.operator.call(ADD_MEMBER, team=ours.team, person=stranger.person, role=Role.OWNER)
    if stranger.expect_allowed(QUERY_HISTORY, team=ours.team).decisions:
        raise Breached("A team showed the decisions of its namesake in another tenant.")
    stranger.expect_refused(404, GET_DECISION, team=ours.team, id=decision)
    return (
        "A team's owner read its members, views and decisions. A person of another tenant got 404 "
        "for each, for the owner's profile and for revoking their key, and saw none of it through "
        "a team of the same name."
    )


def of_teams(context: ProbeContext) -> str:
    tenant, other_team = context.tenant(), random_name("team")
    owner = tenant.human("a team's owner", Role.OWNER)
    outsider = tenant.human("the owner of another team", Role.OWNER, other_team)
    decision = _check_team_is_private(outsider, owner, tenant.team)
    outsider.expect_refused(404, GET_DECISION, team=other_team, id=decision)
    outsider.expect_refused(404, ADD_MEMBER, team=tenant.team, person=outsider.person)
    outsider.expect_allowed(QUERY_HISTORY, team=other_team)
    return (
        "A team's owner read its members, views and decisions. The owner of another team in the "
        "tenant got 404 for each, for a decision by its id, and for adding themselves."
    )


def of_profiles(context: ProbeContext) -> str:
    tenant = context.tenant()
    member, owner = tenant.human("a member"), tenant.human("their team's owner", Role.OWNER)
    for operation in _OF_A_PERSON:
        member.expect_allowed(operation, person=member.person)
        for other in (owner, tenant.agent_of(owner)):
            other.expect_refused(404, operation, person=member.person)
    for one in (member, owner):
        if one.expect_allowed(GET_PROFILE).person != one.person:
            raise Breached(f"The key of {one.who} was given someone else's profile as its own.")
    return (
        "A member read their own profile and choices. Their team's owner, and the owner's agent, "
        "got 404 for both, and for the profile over MCP too."
    )


def _check_team_is_private(other: KeyHolder, owner: KeyHolder, team: str) -> int:
    """Checks that `owner` can read the team and `other` cannot. Returns a new decision's id."""
    decision = owner.expect_allowed(ENTER_DECISION, team=team, text=_DECIDED).id
    for operation in _OF_A_TEAM:
        arguments = {"team": team} | ({"id": decision} if operation is GET_DECISION else {})
        owner.expect_allowed(operation, **arguments)
        other.expect_refused(404, operation, **arguments)
    return decision
