"""What a merge does with each column that names a person, in the order in which it does it.

A test fails for such a column that has no line here, and for a `move` that could collide.
"""

from typing import Any

from sqlalchemy import Column

from sync_hermes.access.private_teams import private_teams
from sync_hermes.access.tables import aliases, grants, invites, keys, members, sign_ins
from sync_hermes.api.rules import Role
from sync_hermes.audit.tables import audit_log, former_people
from sync_hermes.choices.tables import choices
from sync_hermes.decisions import tables as decisions
from sync_hermes.delegation.records.tables import contracts
from sync_hermes.drafts.tables import drafts
from sync_hermes.fleet import tables as fleet
from sync_hermes.hosts.plugin.locks.files import folded
from sync_hermes.inquiries.tables import inquiries
from sync_hermes.ledger import tables as ledger
from sync_hermes.merging.access import move_grants, move_keys, move_sign_ins
from sync_hermes.merging.choices import move_choices, rewrite_citations
from sync_hermes.merging.models import Policy
from sync_hermes.merging.moving import Move, drop, keep_both, keep_highest, keep_intos, leave, move
from sync_hermes.merging.statements import join_notes, move_contexts, move_preferences
from sync_hermes.profiles.tables import feedback, profiles
from sync_hermes.questions.tables import questions, sealed_answers
from sync_hermes.shadow.tables import contexts, snapshots
from sync_hermes.signals.tables import disputes, interview_answers, reasons, withdrawals
from sync_hermes.skills.tables import contents, skills
from sync_hermes.teams.tables import preferences

POLICIES: dict[Column[Any], Policy] = {
    # Who they are, and what they may do. An owner stays one, so no team loses its last.
    aliases.c.person_id: move,
    former_people.c.person_id: move,
    members.c.person_id: Move(keep_highest(lambda row: list(Role).index(row.role))),
    grants.c.person_id: move_grants,
    keys.c.person_id: move_keys,
    sign_ins.c.person_id: move_sign_ins,
    invites.c.person_id: drop,
    invites.c.inviter_id: move,
    private_teams.c.person_id: move,
    fleet.agents.c.person_id: drop,  # Trust is an admin's to give again.
    fleet.allowances.c.person_id: drop,
    fleet.handles.c.person_id: move,
    # Derived, and learned again.
    profiles.c.person_id: drop,
    reasons.c.person_id: drop,
    snapshots.c.person_id: drop,
    # Choices.
    choices.c.moved_by: rewrite_citations,
    choices.c.person_id: move_choices,
    withdrawals.c.person_id: leave,  # They go along with the choices.
    choices.c.recorded_by: move,
    # What else they have said or made.
    interview_answers.c.person_id: Move(
        keep_highest(lambda row: (bool(row.taken), row.answered_at))
    ),
    drafts.c.person_id: move,
    sealed_answers.c.person_id: Move(keep_intos),
    disputes.c.person_id: Move(join_notes),
    feedback.c.person_id: move,
    contexts.c.person_id: move_contexts,
    preferences.c.person_id: move_preferences,
    preferences.c.delegate_id: Move(keep_highest(lambda row: -row.rank)),
    skills.c.person_id: Move(keep_both("skill", folded)),
    contents.c.person_id: Move(keep_intos),  # The same bytes.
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
    # Records of what was said at the time, under the handle of that time.
    audit_log.c.caller_id: leave,  # `former_people` tells whose these are now.
    audit_log.c.person_id: leave,
    ledger.tasks.c.origin: leave,
    decisions.captures.c.report: leave,
    decisions.decision_participants.c.name: leave,
    decisions.decision_revisions.c.before: leave,
}
