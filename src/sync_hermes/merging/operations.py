from functools import partial

from sqlalchemy import delete, insert, select, update

from sync_hermes.access import directory
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import aliases, members, people, teams
from sync_hermes.api import merging as api
from sync_hermes.api.rules import Role
from sync_hermes.audit.tables import former_people
from sync_hermes.choices.operations import NewLearner
from sync_hermes.core.text import fold
from sync_hermes.merging.aliases import drop_alias, list_aliases
from sync_hermes.merging.authority import pair_to_merge
from sync_hermes.merging.learning import Learning
from sync_hermes.merging.models import Merge
from sync_hermes.merging.policies import POLICIES


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.MERGE_PEOPLE, partial(merge_people, new_learner)),
        handles(api.PREVIEW_MERGE, preview_merge),
        handles(api.LIST_ALIASES, list_aliases),
        handles(api.DROP_ALIAS, drop_alias),
    ]


def merge_people(new_learner: NewLearner, call: Call, new: api.NewMerge) -> api.Merged:
    # Checked twice, as an import is: to read the texts while others can write, and under the lock.
    learning = Learning(new_learner, call)
    learning.study(*pair_to_merge(call, new))
    merge = _carry_out(call, new)
    learning.learn(merge)
    return merge.reply


def preview_merge(call: Call, new: api.NewMerge) -> api.Merged:
    """The merge itself, taken back, so that the two cannot differ."""
    pair_to_merge(call, new)  # Whoever is refused takes no lock.
    merge, target = _carry_out(call, new), call.target
    call.undo()
    call.target = target
    return merge.reply


def _carry_out(call: Call, new: api.NewMerge) -> Merge:
    directory.lock_tenant(call)
    old, into = pair_to_merge(call, new)
    call.target.object_id = f"person_{into.id}"
    merge = Merge(call, old, into, new.keep_keys, api.Merged(person=into.handle, alias=old.handle))

    # Not every write takes the tenant's lock. One that came between would go with the old row.
    both = select(people.c.opted_out).where(people.c.id.in_(merge.ids)).with_for_update()
    if len(set(call.db.scalars(both))) > 1:
        call.db.execute(update(people).filter_by(id=into.id).values(opted_out=True))
        merge.reply.notes.append("One of the two has opted out of being named, and that holds.")
    for column, policy in POLICIES.items():
        policy(merge, column)
    _retire(merge)

    roles = select(teams.c.handle, members.c.role).join_from(members, teams)
    theirs = call.db.execute(roles.where(members.c.person_id == into.id).order_by(teams.c.folded))
    merge.reply.roles = {team: Role(role) for team, role in theirs}
    return merge


def _retire(merge: Merge) -> None:
    call, old = merge.call, merge.old
    former = {"handle": old.handle, "person_id": merge.into.id}
    place = {"tenant_id": call.caller.tenant_id, "folded": fold(old.handle)}
    call.db.execute(delete(people).filter_by(id=old.id))
    call.db.execute(insert(former_people).values(id=old.id, **former))
    call.db.execute(insert(aliases).values(created_at=call.at, **place, **former))
