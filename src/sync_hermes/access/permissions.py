"""Enforces an operation's access rule.

What a caller may not know about is reported as not found.
"""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, or_, select

from sync_hermes.access import directory, membership, orchestrators, private_teams, sign_ins
from sync_hermes.access.call import Call, Caller
from sync_hermes.access.tables import keys, members, people, teams
from sync_hermes.api.access_rules import About, CallerKind, Gate, Role, Rule
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Forbidden, Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.schema import metadata
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold


def may_call(caller: Caller, operation: Operation[Any, Any]) -> bool:
    rule = operation.rule
    in_scope = caller.kind is not CallerKind.AGENT or rule.scope in (None, *caller.scopes)
    return caller.kind in rule.callers and in_scope and _orchestrator_rule_allows(caller, rule)


def _orchestrator_rule_allows(caller: Caller, rule: Rule) -> bool:
    """A relayed call may do only what an agent may, even with a human key.

    A direct call may not use the operations that are reserved for the orchestrator.
    """
    if caller.service_key_id:
        return CallerKind.AGENT in rule.callers
    return rule.gate is not Gate.EVERYONE


def _is_gated(caller: Caller, rule: Rule) -> bool:
    return rule.gate is Gate.AGENTS and _is_direct_agent_call(caller)


def _is_direct_agent_call(caller: Caller) -> bool:
    return caller.kind is CallerKind.AGENT and not caller.service_key_id


def usable_operations(
    db: Connection, caller: Caller, operations: Iterable[Operation[Any, Any]]
) -> list[Operation[Any, Any]]:
    """Returns the operations that the caller may call, without admin ones if they run no team."""
    own = caller.person
    runs_one = own is None or db.scalar(membership.teams_run_by(own).limit(1)) is not None
    allowed = [operation for operation in operations if may_call(caller, operation)]
    if orchestrators.address_for(db, caller):
        allowed = [one for one in allowed if not _is_gated(caller, one.rule)]
    return [one for one in allowed if runs_one or not one.rule.role.covers(Role.ADMIN)]


def check_caller(caller: Caller, operation: Operation[Any, Any]) -> None:
    if may_call(caller, operation):
        return
    if caller.kind in operation.rule.callers and not _orchestrator_rule_allows(
        caller, operation.rule
    ):
        path = "never takes" if caller.service_key_id else "takes only"
        raise Forbidden(f"{operation.name} {path} a call that comes through an orchestrator.")
    if caller.kind in operation.rule.callers:
        raise Forbidden(
            f"{operation.name} needs an agent key with more scope: "
            f"`sync-hermes key create PERSON --scope {operation.rule.scope}`."
        )
    if CallerKind.INVITEE in operation.rule.callers:
        raise Forbidden(f"{operation.name} takes an invite, and no key: `sync-hermes join LINK`.")
    if caller.kind is CallerKind.OPERATOR:
        raise Forbidden(f"{operation.name} needs a person's key. Set SYNC_URL and SYNC_API_KEY.")
    if CallerKind.HUMAN in operation.rule.callers:
        raise Forbidden(
            f"An agent key may not call {operation.name}. The person does this themselves, "
            "with a human key (`sync-hermes key create PERSON --human`)."
        )
    raise Forbidden(f"Only the operator may call {operation.name}.")


def check_target(call: Call, rule: Rule, arguments: Input) -> None:
    if rule.about is About.PERSON:
        call.target.person = visible_person(call, getattr(arguments, "person", None))
    elif rule.about is About.TEAM:
        handle: str = getattr(arguments, "team")  # noqa: B009
        if rule.team_view:
            _authorize_views(call, handle)
        elif not rule.creates_team or directory.find_team(call, handle):
            authorize_team(call, handle, rule.role)
        if call.target.team and not rule.allows_private_team:
            private_teams.check_shared(call, call.team)
    if _is_gated(call.caller, rule) and (url := orchestrators.address_for(call.db, call.caller)):
        raise Forbidden(
            f"Agents ask this of the team's orchestrator, over A2A at {url}, with the same key. "
            "Its card is at /.well-known/agent-card.json, and `sync-hermes hermes install` "
            "connects a Hermes to it."
        )


def visible_person(call: Call, handle: str | None) -> Named:
    own = call.caller.person
    if own is None:
        if handle is None:
            raise Invalid("Name the person: the operator has no choices or keys of their own.")
        if person := directory.find_person(call, handle):
            return person
        raise NotFound(
            f"There is no person '{handle}' in this tenant. Start with `sync-hermes setup`, "
            "import their choices, or add them with `sync-hermes team add-member TEAM PERSON`."
        )
    if handle is not None and fold(handle) != fold(own.handle):
        call.target.person = directory.find_person(call, handle)
        if call.target.person != own:  # The handle may be one of the caller's aliases.
            raise NotFound(f"No person '{handle}' is visible to this key, which is {own.handle}'s.")
    return own


def visible_people(call: Call) -> ColumnElement[bool]:
    """A key's own person. For the operator, everyone in the tenant."""
    own = call.caller.person
    return people.c.id == own.id if own else people.c.tenant_id == call.caller.tenant_id


def authorize_team(call: Call, handle: str, least: Role = Role.MEMBER) -> Role:
    """Makes the team the call's target and returns the caller's role.

    Raises if it is below `least`.
    """
    team, role = membership.team_and_role(call, handle)
    call.target.team = team  # Set first, so that the team's admins see refused calls in the log.
    if team and not role and membership.is_grantee(call, team):
        raise Forbidden(f"Your grant lets you read the views of '{handle}', and nothing else.")
    if not (team and role):
        raise NotFound(
            f"No team '{handle}' is visible to you. `sync-hermes team list` shows yours, and "
            "`team add-member` creates one."
        )
    if not role.covers(least):
        raise Forbidden(f"This takes the role {least} in '{handle}', and yours is {role}.")
    return role


def _authorize_views(call: Call, handle: str) -> None:
    team = directory.find_team(call, handle)
    if team and membership.is_grantee(call, team):
        call.target.team = team
    else:
        authorize_team(call, handle)
    closed = select(teams.c.views_closed).filter_by(id=call.team.id)
    if _is_direct_agent_call(call.caller) and call.db.scalar(closed):
        raise Forbidden(
            f"The owner of '{handle}' has closed its views to agents' direct calls. Ask the team's "
            "orchestrator, or let your person look."
        )


def authorize_or_create_team(call: Call, handle: str, least: Role) -> Role:
    """Like `authorize_team`, but takes the tenant's lock and creates a missing team.

    The caller becomes the owner of a new team.
    """
    directory.lock_tenant(call)
    if directory.find_team(call, handle) is None:
        private_teams.check_name(handle)
        team = directory.ensure_team(call, handle)
        if call.caller.person:
            membership.enrol(call, team, [call.caller.person], Role.OWNER)
    return authorize_team(call, handle, least)


def cannot_speak_for(call: Call, role: Role, handles: Collection[str]) -> list[str]:
    """Returns the `handles` whose choices the caller, with `role` in the team, may not record.

    Nobody else speaks for a person who has ever held a key or signed in. Otherwise an admin could
    act for them in the time between two keys. An alias counts as its person.
    """
    own = call.caller.person
    if own is None:
        return []
    meant = {
        alias: fold(one.handle) for alias, one in directory.find_aliased(call, handles).items()
    }
    named = {handle: meant.get(fold(handle), fold(handle)) for handle in handles}
    others = {handle: folded for handle, folded in named.items() if folded != fold(own.handle)}
    if not role.covers(Role.ADMIN):
        return list(others)
    independent = select(people.c.folded).where(
        people.c.tenant_id == call.caller.tenant_id, is_independent_of(own)
    )
    refused = {
        folded
        for part in chunks(others.values())
        for folded in call.db.scalars(independent.where(people.c.folded.in_(part)))
    }
    return [handle for handle, folded in others.items() if folded in refused]


def is_independent_of(admin: Named) -> ColumnElement[bool]:
    """SQL condition on `people`: the admin may not act for this person."""
    is_elsewhere = exists().where(
        members.c.person_id == people.c.id, members.c.team_id.not_in(membership.teams_run_by(admin))
    )
    return has_had_credentials() | is_elsewhere


def has_had_credentials() -> ColumnElement[bool]:
    """SQL condition on `people`: this person has ever held a key or signed in."""
    return exists().where(keys.c.person_id == people.c.id) | sign_ins.has_signed_in()


def has_choices_not_recorded_by(admin: Named) -> ColumnElement[bool]:
    """SQL condition on `people`: someone besides `admin` recorded a choice of this person."""
    # Looked up by name, since the package that defines these tables imports this one.
    tables = (metadata.tables[name] for name in ("choices", "pending_choices"))
    return or_(
        *(
            exists()
            .where(table.c.person_id == people.c.id, table.c.recorded_by.is_distinct_from(admin.id))
            .correlate(people)
            for table in tables
        )
    )
