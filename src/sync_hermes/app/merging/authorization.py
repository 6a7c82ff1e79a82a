"""Decides who may merge whom.

The operator may merge anyone. An admin may merge only people who have never had a key or signed in,
and only if the merge gives access to nothing outside the admin's teams.
"""

from sqlalchemy import JSON, ColumnElement, exists, select, true

from sync_hermes.access import directory, membership, permissions
from sync_hermes.access.call import Call
from sync_hermes.access.permissions import has_choices_not_recorded_by
from sync_hermes.access.tables import aliases, members, people
from sync_hermes.api.access_rules import Role
from sync_hermes.api.merging import NewMerge
from sync_hermes.app.merging.choices import teams_citing
from sync_hermes.app.merging.generic_policies import leave
from sync_hermes.app.merging.policies import POLICIES
from sync_hermes.core.errors import Conflict, Forbidden, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold
from sync_hermes.people.evaluation.tables import contexts
from sync_hermes.people.principles.tables import principles
from sync_hermes.people.signals.store import teams_chosen_in
from sync_hermes.people.signals.tables import disputes, interview_answers
from sync_hermes.work.skills.tables import skills

# For someone without a key, only the operator can have stored these. Admins must not reach them.
_PERSONAL = (contexts, disputes, interview_answers, principles, skills)


def pair_to_merge(call: Call, new: NewMerge) -> tuple[Named, Named]:
    old, into = _known(call, new.old), _known(call, new.into)
    call.target.person = old
    if own := call.caller.person:
        for person in (old, into):
            if person != own and (cause := _obstacle(call, own, person)):
                call.target.person = person
                raise Forbidden(f"Nothing was merged: {cause}. The operator can merge anyone.")
        if old == own != into:
            raise Forbidden(
                f"Nothing was merged: that would give you the handle {into.handle} in every team. "
                "Merge it into yours instead, or ask the operator."
            )
        if old != into and call.db.scalar(select(exists().where(aliases.c.person_id == old.id))):
            raise Forbidden(
                f"Nothing was merged: {old.handle} has an alias that holds in every team. "
                "The operator can merge anyone."
            )
    if old == into:
        raise Conflict(f"'{new.old}' and '{new.into}' are one person already: {into.handle}.")
    if fold(new.old) != fold(old.handle):
        raise Conflict(f"'{new.old}' is an alias of {old.handle}. To merge them too, name that.")
    return old, into


def spoken_for(call: Call) -> ColumnElement[bool]:
    """SQL condition on `people`: this is the caller, or a member for whom they may act as admin."""
    own = call.caller.person
    if own is None:
        return true()
    led = select(members.c.person_id).where(members.c.team_id.in_(membership.teams_run_by(own)))
    return (people.c.id == own.id) | (people.c.id.in_(led) & ~permissions.is_independent_of(own))


def _known(call: Call, handle: str) -> Named:
    """Finds a person. A key can find only its own person and their teammates."""
    own = call.caller.person
    if own is None:
        return permissions.visible_person(call, handle)
    person = directory.find_person(call, handle)
    if person and (person == own or _roles(call, person).keys() & _roles(call, own)):
        return person
    raise NotFound(
        f"Nobody in a team of yours goes by '{handle}'. `sync-hermes team members` lists them."
    )


def _obstacle(call: Call, own: Named, person: Named) -> str | None:
    own_roles, roles = _roles(call, own), _roles(call, person)
    run = {team_id for team_id, role in own_roles.items() if role.covers(Role.ADMIN)}
    if not run & roles.keys():
        return f"you run no team of {person.handle}, and a member speaks only for themselves"
    if permissions.cannot_speak_for(call, Role.ADMIN, [person.handle]):
        return f"{person.handle} has had a key or signed in, or is in a team that you do not run"
    if not all(own_roles.get(id_, Role.MEMBER).covers(role) for id_, role in roles.items()):
        return f"{person.handle} has a role above yours"
    if not teams_naming(call, person) <= run:
        return f"{person.handle} has a grant, choices or a part in a team that you do not run"
    if any(call.db.scalar(select(exists().where(t.c.person_id == person.id))) for t in _PERSONAL):
        return (
            f"{person.handle} has context, interview answers, disputes, principles or skills of "
            "their own"
        )
    if call.db.scalar(select(has_choices_not_recorded_by(own)).where(people.c.id == person.id)):
        return f"{person.handle} has choices that someone else recorded"
    return None


def _roles(call: Call, person: Named) -> dict[int, Role]:
    theirs = select(*members.c["team_id", "role"]).filter_by(person_id=person.id)
    return {team_id: Role(role) for team_id, role in call.db.execute(theirs)}


def teams_naming(call: Call, person: Named) -> set[int]:
    """Returns the ids of the teams in which a merge would transfer something of this person's."""
    found = teams_chosen_in(call.db, [person.id]) | teams_citing(call, person)
    for column, policy in POLICIES.items():
        is_an_id = not isinstance(column.type, JSON)
        if (
            is_an_id
            and policy is not leave
            and (team_id := column.table.c.get("team_id")) is not None
        ):
            theirs = select(team_id).where(column == person.id, team_id.is_not(None))
            found.update(call.db.scalars(theirs.distinct()))
    return found
