"""Publishes votes as choices change: at once if that reveals nothing, and otherwise in groups."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Target
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.editions import immediate, quorum, store, uploads, votes, write_ins
from sync_hermes.people.editions.store import published
from sync_hermes.people.editions.tables import editions

# A due edition is published when a member next asks for figures, so that it includes as many votes
# as possible. If nobody asks, the first write after this long publishes it, to update profiles.
_LONGEST_DUE = timedelta(hours=1)


def publish_what_is_due(new_learner: NewLearner, call: Call) -> None:
    """Before a key's read, publishes due editions of the call's team, or the caller's teams."""
    if not (person := call.caller.person):
        return
    asked_about = [call.team.id] if call.target.team else membership.teams_of(person)
    due = select(*teams.c["id", "handle"]).join(editions).where(editions.c.due_since.is_not(None))
    for row in call.db.execute(due.where(teams.c.id.in_(asked_about))).all():
        lock_tenant(call)
        new_learner(replace(call, target=Target(team=Named(*row)))).learn(Change(row.id))


class EditionLearner:
    """Runs before the other learners, and notes in the `Change` which votes it published."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def study(self, plan: Plan) -> None:
        """Needs no preparation."""

    def learn(self, change: Change) -> None:
        if change.reread:
            return
        touched = {scenario for _, scenario in (*change.pairs, *change.repeated)}
        touched |= change.changed_scenario_ids
        if touched:
            immediate.publish(self._call, change, touched)
        self._settle_uploads(change, touched)
        if change.replaced or change.deleted:
            write_ins.blank_deleted(self._call.db, touched)
        self._publish_if_due(change, touched)

    def _settle_uploads(self, change: Change, touched: set[int]) -> None:
        db, team_id = self._call.db, change.team_id
        for part in chunks(touched):
            change.published |= uploads.remove_declined(db, published.scenario_id.in_(part))
        if person := self._call.target.person or self._call.caller.person:
            theirs = (published.person_id == person.id) & votes.in_team(team_id)
            change.published |= uploads.remove_declined(db, theirs)
            change.published |= uploads.name_accepted(db, team_id, person.id)
        if change.published:
            store.redate(self._call, team_id)

    def _publish_if_due(self, change: Change, touched: set[int]) -> None:
        call, team_id = self._call, change.team_id
        edition = store.edition_of(call.db, team_id)
        if edition.due_since is None:
            if call.caller.person and quorum.is_reached(call.db, team_id, touched):
                store.save(call.db, team_id, edition._replace(due_since=call.at))
        elif not touched or call.at - edition.due_since >= _LONGEST_DUE:
            store.save(call.db, team_id, edition._replace(due_since=None))
            change.published |= quorum.publish(call, team_id)
