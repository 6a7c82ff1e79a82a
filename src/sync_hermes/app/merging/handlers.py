"""Handlers that merge two people, or preview a merge."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlalchemy import delete, insert, select, update

from sync_hermes.access import directory, permissions
from sync_hermes.access.audit.tables import former_people
from sync_hermes.access.call import Call, Handler, Target, handles
from sync_hermes.access.tables import aliases, members, people, team_aliases, teams
from sync_hermes.api import merging as api
from sync_hermes.api.access_rules import Role
from sync_hermes.app.merging.aliases import drop_alias, list_aliases
from sync_hermes.app.merging.authorization import pair_to_merge, teams_naming
from sync_hermes.app.merging.learner import MergeLearner
from sync_hermes.app.merging.models import Merge
from sync_hermes.app.merging.policies import POLICIES
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.pending_choices.first_access import make_pending


def handlers(new_learner: NewLearner, merged: Callable[[Call], None]) -> list[Handler]:
    """`merged` is called after a merge, to refresh the precedents of the call's person."""
    return [
        handles(api.MERGE_PEOPLE, partial(merge_people, new_learner, merged)),
        handles(api.PREVIEW_MERGE, preview_merge),
        handles(api.LIST_ALIASES, list_aliases),
        handles(api.DROP_ALIAS, drop_alias),
    ]


def merge_people(
    new_learner: NewLearner, merged: Callable[[Call], None], call: Call, new: api.NewMerge
) -> api.Merged:
    # The pair is checked twice: here, to read the texts without blocking writers, and again under
    # the lock.
    learning = MergeLearner(new_learner, call)
    learning.study(*pair_to_merge(call, new))
    merge = _carry_out(call, new)
    learning.learn(merge)
    merged(replace(call, target=Target(person=merge.into)))
    return merge.reply


def preview_merge(call: Call, new: api.NewMerge) -> api.Merged:
    """Runs the merge and rolls it back, so that a preview cannot differ from the real thing."""
    pair_to_merge(call, new)  # Check first, so that a refused caller takes no lock.
    merge, target = _carry_out(call, new), call.target
    call.undo()
    call.target = target
    return merge.reply


def _carry_out(call: Call, new: api.NewMerge) -> Merge:
    directory.lock_tenant(call)
    old, into = pair_to_merge(call, new)
    call.target.object_id = f"person_{into.id}"
    merge = Merge(call, old, into, new.keep_keys, api.Merged(person=into.handle, alias=old.handle))

    # Lock both rows, since not every write takes the tenant's lock. A row written for the old
    # handle during the merge would be deleted with it.
    both = select(people.c.opted_out).where(people.c.id.in_(merge.ids)).with_for_update()
    if len(set(call.db.scalars(both))) > 1:
        call.db.execute(update(people).filter_by(id=into.id).values(opted_out=True))
        merge.reply.notes.append("One of the two has opted out of being named, and that holds.")
    alias_teams = teams_naming(call, old) if call.caller.person else None
    _require_acceptance(merge)
    for column, policy in POLICIES.items():
        policy(merge, column)
    _replace_with_alias(merge, alias_teams)

    roles = select(teams.c.handle, members.c.role).join_from(members, teams)
    theirs = call.db.execute(roles.where(members.c.person_id == into.id).order_by(teams.c.folded))
    merge.reply.roles = {team: Role(role) for team, role in theirs}
    return merge


def _require_acceptance(merge: Merge) -> None:
    """Marks choices as unaccepted or pending, so that a person gets none without accepting it."""
    call, own = merge.call, merge.call.caller.person
    if own and own != merge.into:
        moving = update(choices).filter_by(person_id=merge.old.id)
        call.db.execute(moving.values(unaccepted=True, recorded_by=own.id))
    by_either = choices.c.person_id.in_(merge.ids) & choices.c.recorded_by.in_(merge.ids)
    call.db.execute(update(choices).where(by_either).values(unaccepted=False))
    has_arrived = select(people.c.id).where(
        people.c.id.in_(merge.ids), permissions.has_had_credentials()
    )
    if call.db.scalar(has_arrived):
        merge.changes = make_pending(call, merge.ids, merging=True)
    if held := sum(len(change.deleted) for change in merge.changes.values()):
        merge.reply.notes.append(
            f"For {merge.into.handle} to accept: {count_of(held, 'choice')} that an admin recorded."
        )


def _replace_with_alias(merge: Merge, alias_teams: set[int] | None) -> None:
    """Replaces the old person with an alias: in `alias_teams`, or with None in the whole tenant."""
    call, old = merge.call, merge.old
    former = {"handle": old.handle, "person_id": merge.into.id}
    alias = {"folded": fold(old.handle), "created_at": call.at, **former}
    call.db.execute(delete(people).filter_by(id=old.id))
    call.db.execute(insert(former_people).values(id=old.id, **former))
    if alias_teams is None:
        call.db.execute(insert(aliases).values(tenant_id=call.caller.tenant_id, **alias))
        return
    rows = [{"team_id": team_id, **alias} for team_id in alias_teams]
    upsert(call.db, team_aliases, ["team_id", "folded"], rows)
    named = select(teams.c.handle).where(teams.c.id.in_(alias_teams)).order_by(teams.c.folded)
    merge.reply.alias_teams = list(call.db.scalars(named))
