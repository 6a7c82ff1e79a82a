"""Each column that names a person, and what an export calls those rows.

A test fails for such a column that has no line here. A column that is added to one of these tables
is exported unless it is named as withheld.
"""

from typing import Any, NamedTuple

from sqlalchemy import Column, Table

from sync_hermes.access.private_teams import private_teams
from sync_hermes.access.tables import aliases, grants, invites, keys, members, sign_ins
from sync_hermes.audit.tables import audit_log, former_people
from sync_hermes.choices.tables import choices
from sync_hermes.decisions import tables as decisions
from sync_hermes.delegation.records.tables import contracts
from sync_hermes.drafts.tables import drafts
from sync_hermes.fleet import tables as fleet
from sync_hermes.inquiries.tables import inquiries
from sync_hermes.ledger import tables as ledger
from sync_hermes.profiles.tables import feedback, profiles
from sync_hermes.questions.tables import questions, sealed_answers
from sync_hermes.shadow.tables import contexts, snapshots
from sync_hermes.signals.tables import disputes, interview_answers, reasons, withdrawals
from sync_hermes.skills import tables as skills
from sync_hermes.teams.tables import preferences


class Holding(NamedTuple):
    name: str
    whose: Column[Any]
    withheld: tuple[str, ...] = ()  # Credentials, and what tells of other people.
    through: Table | None = None  # The table to export, where it only hangs on that of `whose`.
    stays: bool = False  # It is a team's record too, and outlives them without their name.


_KEY = ("digest",)
_OF_A_TASK = ("lease", "request_digest")

HOLDINGS = (
    Holding("aliases", aliases.c.person_id),
    Holding("memberships", members.c.person_id),
    Holding("read_grants", grants.c.person_id),
    Holding("keys", keys.c.person_id, _KEY),
    Holding("sign_ins", sign_ins.c.person_id, _KEY),
    Holding("invites", invites.c.person_id, _KEY),
    Holding("invites_sent", invites.c.inviter_id, _KEY),
    Holding("profile", profiles.c.person_id),
    Holding("reasons", reasons.c.person_id),
    Holding("withdrawn_quotes", withdrawals.c.person_id),
    Holding("disputes", disputes.c.person_id),
    Holding("feedback", feedback.c.person_id),
    Holding("interview", interview_answers.c.person_id),
    Holding("drafts", drafts.c.person_id),
    Holding("sealed_answers", sealed_answers.c.person_id),
    Holding("contexts", contexts.c.person_id),
    Holding("snapshots", snapshots.c.person_id, ("tally", "clues", "predictions")),
    Holding("delegation_preferences", preferences.c.person_id),
    Holding("skills", skills.skills.c.person_id),
    Holding("skill_versions", skills.skills.c.person_id, through=skills.versions),
    Holding("skill_proposals", skills.skills.c.person_id, through=skills.proposals),
    Holding("skill_files", skills.contents.c.person_id),
    Holding("a2a_tasks", inquiries.c.person_id),
    Holding("personas", ledger.personas.c.person_id),
    Holding("hermes_instances", ledger.instances.c.person_id),
    Holding("channels", ledger.instances.c.person_id, through=ledger.bindings),
    Holding("speaker_names", decisions.speakers.c.person_id),
    Holding("decision_parts", decisions.decision_participants.c.person_id),
    Holding("messages_sent", fleet.messages.c.sender_id),
    Holding("messages_received", fleet.messages.c.recipient_id),
    Holding("fleet_agents", fleet.agents.c.person_id),
    Holding("secrets_allowed", fleet.allowances.c.person_id),
    Holding("secret_grants", fleet.handles.c.person_id, _KEY),
    Holding("tasks_asked_for", ledger.tasks.c.requester_id, _OF_A_TASK, stays=True),
    Holding("task_actions", ledger.task_events.c.actor_id, stays=True),
    Holding("questions_asked", questions.c.asker_id, stays=True),
    Holding("outcomes_tagged", decisions.decision_outcomes.c.by_id, stays=True),
    Holding("contracts_to_approve", contracts.c.owner_id, ("receipt", "signature"), stays=True),
    Holding("model_usage", fleet.usage.c.person_id, stays=True),
)

# These have a form of their own.
EXPORTED_APART = (choices.c.person_id, audit_log.c.caller_id, audit_log.c.person_id)
# Another's record, or the team's, that only points at them.
NOT_THEIRS = (
    choices.c.recorded_by,
    choices.c.moved_by,
    preferences.c.delegate_id,
    former_people.c.person_id,
    private_teams.c.person_id,
    ledger.tasks.c.assignee_id,
    ledger.tasks.c.worker_id,
    decisions.captures.c.requester_id,
    decisions.decision_revisions.c.by_id,
    fleet.review_holds.c.person_id,
)
