"""What a merge does with each column that refers to a person. `POLICIES` is applied in order.

A test fails for such a column that has no entry there, and for a plain `move` that could collide.
"""

from typing import Any

from sqlalchemy import Column, func, select, update

from sync_hermes.access.audit.tables import audit_log, former_people
from sync_hermes.access.private_teams import private_teams
from sync_hermes.access.tables import (
    aliases,
    former_members,
    grants,
    invites,
    keys,
    members,
    people,
    sign_ins,
    team_aliases,
)
from sync_hermes.api.access_rules import Role
from sync_hermes.api.trust import MOST_CATEGORIES
from sync_hermes.app.merging.choices import (
    move_choices,
    move_published_votes,
    rewrite_citations,
    rewrite_pending_citations,
)
from sync_hermes.app.merging.credentials import move_grants, move_keys, move_sign_ins
from sync_hermes.app.merging.generic_policies import (
    Collision,
    Move,
    drop,
    keep_both,
    keep_highest,
    keep_remaining,
    leave,
    move,
)
from sync_hermes.app.merging.models import Merge, Policy
from sync_hermes.core.errors import Conflict
from sync_hermes.people.choices.tables import (
    choices,
    deleted_choices,
    pending_choices,
    settled_choices,
)
from sync_hermes.people.drafts.tables import drafts
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.evaluation.tables import contexts, snapshots
from sync_hermes.people.precedents.tables import history_revisions, reason_vectors
from sync_hermes.people.principles.tables import principles
from sync_hermes.people.profiles.tables import feedback, profiles
from sync_hermes.people.reading.tables import readings
from sync_hermes.people.signals.tables import disputes, interview_answers, reasons, withdrawals
from sync_hermes.standalone.shared.skills.files import folded
from sync_hermes.teams.a2a_tasks.tables import inquiries
from sync_hermes.teams.decisions import tables as decisions
from sync_hermes.teams.questions.tables import questions, sealed_answers
from sync_hermes.teams.views.tables import preferences
from sync_hermes.work.delegation.tables import contracts
from sync_hermes.work.fleet import tables as fleet
from sync_hermes.work.ledger import tables as ledger
from sync_hermes.work.skills.tables import contents, skills


def join_notes(merge: Merge, collision: Collision) -> None:
    """Combines two disputes of one signal into one, with both notes."""
    db = merge.call.db
    notes = [
        db.scalar(select(disputes.c.note).where(side)) for side in (collision.into, collision.old)
    ]
    joined = "\n".join(dict.fromkeys(filter(None, notes)))
    db.execute(update(disputes).where(collision.into).values(note=joined or None))
    keep_remaining(merge, collision)


def move_contexts(merge: Merge, column: Column[Any]) -> None:
    if (
        merge.call.db.scalar(select(func.count(column.distinct())).where(column.in_(merge.ids)))
        == 2
    ):
        merge.reply.notes.append(
            "Both have handed in personal context. All versions are kept, and the newest holds."
        )
    move(merge, column)


def move_preferences(merge: Merge, column: Column[Any]) -> None:
    """Moves delegation preferences. In a shared category, the old handle's delegates rank last."""
    db, old, into = merge.call.db, merge.old, merge.into
    place = preferences.c["team_id", "folded", "category"]
    lists = select(*place, func.max(preferences.c.rank)).where(column == into.id).group_by(*place)
    for row in db.execute(lists).all():
        team_id, folded, category, last = tuple(row)
        theirs = update(preferences).filter_by(team_id=team_id, person_id=old.id, folded=folded)
        db.execute(theirs.values(category=category, rank=preferences.c.rank + last + 1))
    Move(keep_remaining)(merge, column)

    categories = select(func.count(preferences.c.folded.distinct())).where(column == into.id)
    if max(db.scalars(categories.group_by(preferences.c.team_id)), default=0) > MOST_CATEGORIES:
        raise Conflict(
            f"Nothing was merged: together they have preferences for over {MOST_CATEGORIES} "
            "categories in one team. Clear some with `sync-hermes preference clear`."
        )


POLICIES: dict[Column[Any], Policy] = {
    # Identity and permissions. An owner stays an owner, so no team loses its last one.
    aliases.c.person_id: move,
    team_aliases.c.person_id: move,
    former_people.c.person_id: move,
    people.c.invited_by: move,
    members.c.person_id: Move(keep_highest(lambda row: list(Role).index(row.role))),
    former_members.c.person_id: Move(keep_remaining),
    grants.c.person_id: move_grants,
    keys.c.person_id: move_keys,
    sign_ins.c.person_id: move_sign_ins,
    invites.c.person_id: drop,
    invites.c.inviter_id: move,
    private_teams.c.person_id: move,
    fleet.agents.c.person_id: drop,  # An admin must add the agent to the roster again.
    fleet.allowances.c.person_id: drop,
    fleet.handles.c.person_id: move,
    # Derived data, which is recomputed.
    profiles.c.person_id: drop,
    reasons.c.person_id: drop,
    snapshots.c.person_id: drop,
    history_revisions.c.person_id: drop,
    reason_vectors.c.person_id: Move(keep_remaining),  # Both are vectors of the same text.
    readings.c.person_id: drop,
    # Choices.
    choices.c.moved_by: rewrite_citations,
    choices.c.person_id: move_choices,
    published_votes.c.person_id: move_published_votes,
    withdrawals.c.person_id: leave,  # `move_choices` moves them.
    choices.c.recorded_by: move,
    deleted_choices.c.person_id: Move(keep_highest(lambda row: row.up_to)),
    pending_choices.c.moved_by: rewrite_pending_citations,
    pending_choices.c.person_id: Move(keep_highest(lambda row: row.decided_at)),
    pending_choices.c.recorded_by: move,
    settled_choices.c.person_id: Move(keep_remaining),
    # What else they have said or made.
    interview_answers.c.person_id: Move(
        keep_highest(lambda row: (bool(row.taken), row.answered_at))
    ),
    drafts.c.person_id: move,
    principles.c.person_id: move,  # Their judgments move with the choices.
    sealed_answers.c.person_id: Move(keep_remaining),
    disputes.c.person_id: Move(join_notes),
    feedback.c.person_id: move,
    contexts.c.person_id: move_contexts,
    preferences.c.person_id: move_preferences,
    preferences.c.delegate_id: Move(keep_highest(lambda row: -row.rank)),
    skills.c.person_id: Move(keep_both("skill", folded)),
    contents.c.person_id: Move(keep_remaining),  # The same bytes.
    inquiries.c.person_id: move,
    contracts.c.owner_id: move,
    # Their part in a team's work.
    questions.c.asker_id: move,
    ledger.tasks.c.requester_id: move,
    ledger.tasks.c.assignee_id: move,
    ledger.tasks.c.worker_id: move,
    ledger.task_events.c.actor_id: move,
    ledger.personas.c.person_id: Move(keep_both("persona")),
    ledger.instances.c.person_id: Move(keep_both("Hermes instance")),
    fleet.messages.c.sender_id: move,
    fleet.messages.c.recipient_id: move,
    fleet.review_holds.c.person_id: move,
    fleet.usage.c.person_id: move,
    decisions.captures.c.requester_id: move,
    decisions.speakers.c.person_id: move,
    decisions.decision_participants.c.person_id: move,
    decisions.decision_revisions.c.by_id: move,
    decisions.decision_outcomes.c.by_id: move,
    # Historical records, which keep the handle that was used at the time.
    audit_log.c.caller_id: leave,  # `former_people` maps these ids to the remaining person.
    audit_log.c.person_id: leave,
    ledger.tasks.c.origin: leave,
    decisions.captures.c.report: leave,
    decisions.decision_participants.c.name: leave,
    decisions.decision_revisions.c.before: leave,
}
