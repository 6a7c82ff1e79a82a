"""Limits where a handle is trusted if its holder got it through an admin's invite.

Anyone can create a team and accept their own invite, under any free handle. So such a handle is
trusted only in its holder's teams and those that the inviter runs, until someone confirms that the
holder is the person they mean.
"""

from collections.abc import Collection

from sqlalchemy import exists, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.private_teams import private_teams
from sync_hermes.access.tables import members, people
from sync_hermes.api.access_rules import Role
from sync_hermes.core.errors import Conflict
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold


def set_inviter(call: Call, person: Named, inviter_id: int | None) -> None:
    """Records whose invite gave the person their handle. None marks the handle as verified."""
    call.db.execute(update(people).filter_by(id=person.id).values(invited_by=inviter_id))


def is_verified(call: Call, person: Named) -> bool:
    return call.db.scalar(select(people.c.invited_by).filter_by(id=person.id)) is None


def untrusted_handles(call: Call) -> set[str]:
    """Returns the folded handles that are not trusted in the call's team, or in a new team."""
    own, team = call.caller.person, call.target.team
    listed = select(people.c.folded).where(
        people.c.tenant_id == call.caller.tenant_id, people.c.invited_by.is_not(None)
    )
    if own:
        listed = listed.where(people.c.id != own.id, people.c.invited_by != own.id)
    if team:
        in_team = exists().where(members.c.team_id == team.id)
        listed = listed.where(
            ~in_team.where(members.c.person_id == people.c.id),
            ~in_team.where(
                members.c.person_id == people.c.invited_by, members.c.role != Role.MEMBER
            ),
            people.c.id.not_in(select(private_teams.c.person_id).filter_by(team_id=team.id)),
        )
    return set(call.db.scalars(listed))


def require_trusted(call: Call, named: Collection[Named], *, same_person: bool = False) -> None:
    """Raises if one of these people is not trusted in the call's team. Call it before adding them.

    `same_person` skips the check. From the operator, it also verifies them for every team.
    """
    if same_person:
        for person in named if call.caller.person is None else ():
            set_inviter(call, person, None)
        return
    doubtful = untrusted_handles(call)
    for person in named:
        if fold(person.handle) in doubtful:
            raise Conflict(f"Nothing was changed: {refusal_text(person.handle)}.")


def refusal_text(handle: str) -> str:
    return (
        f"'{handle}' was taken through another team's invite, which proves nobody's identity. "
        "Ask the person you mean whether they sign in under it. If so, say that with "
        "--same-person on `sync-hermes team add-member` or `team grant`. If not, tell the operator"
    )
