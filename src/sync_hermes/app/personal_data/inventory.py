"""Lists every column that refers to a person, and how an export treats its rows.

A test fails for such a column that has no entry here. A new column in one of these tables is
exported unless it is listed as withheld.
"""

from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Table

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
from sync_hermes.people.choices.tables import (
    choices,
    deleted_choices,
    pending_choices,
    settled_choices,
)
from sync_hermes.people.drafts.tables import drafts
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, contexts, snapshots
from sync_hermes.people.precedents.tables import history_revisions, reason_vectors
from sync_hermes.people.principles.tables import judgments, principles
from sync_hermes.people.profiles.tables import feedback, profiles
from sync_hermes.people.reading.tables import readings
from sync_hermes.people.signals.tables import (
    disputes,
    interview_answers,
    reasons,
    signal_labels,
    withdrawals,
)
from sync_hermes.teams.a2a_tasks.tables import inquiries
from sync_hermes.teams.decisions import tables as decisions
from sync_hermes.teams.questions.tables import questions, sealed_answers
from sync_hermes.teams.views.tables import preferences
from sync_hermes.work.delegation.tables import contracts
from sync_hermes.work.fleet import tables as fleet
from sync_hermes.work.ledger import tables as ledger
from sync_hermes.work.skills import tables as skills


class PersonalRows(NamedTuple):
    """One kind of rows that belong to a person. `name` is their key in an export."""

    name: str
    person_column: Column[Any]
    withheld: tuple[str, ...] = ()  # Columns with credentials, or with data about other people.
    # A child table to export, where the person's column is in its parent.
    child: Table | None = None
    # The rows are also a team's records, and survive an erasure without the person's name.
    survives_erasure: bool = False
    only: tuple[ColumnElement[bool], ...] = ()  # Further conditions, to export only some rows.


_KEY = ("digest",)
_OF_COLLEAGUES = ("options", "taken", "tally", "clues", "predictions")
_OF_A_TASK = ("lease", "request_digest")

INVENTORY = (
    PersonalRows("aliases", aliases.c.person_id),
    PersonalRows("team_aliases", team_aliases.c.person_id),
    PersonalRows("memberships", members.c.person_id),
    PersonalRows("former_memberships", former_members.c.person_id),
    PersonalRows("read_grants", grants.c.person_id),
    PersonalRows("keys", keys.c.person_id, _KEY),
    PersonalRows("sign_ins", sign_ins.c.person_id, _KEY),
    PersonalRows("invites", invites.c.person_id, _KEY),
    PersonalRows("invites_sent", invites.c.inviter_id, _KEY),
    PersonalRows("deleted_choices", deleted_choices.c.person_id),
    PersonalRows("pending_choices", pending_choices.c.person_id, ("ref_digest",)),
    PersonalRows("settled_choices", settled_choices.c.person_id),
    PersonalRows("profile", profiles.c.person_id),
    PersonalRows("published_votes", published_votes.c.person_id, ("batch",)),
    PersonalRows("reasons", reasons.c.person_id),
    PersonalRows("signal_labels", choices.c.person_id, child=signal_labels),
    PersonalRows("reason_vectors", reason_vectors.c.person_id, ("vector",)),
    PersonalRows("history_revision", history_revisions.c.person_id),
    PersonalRows("principles", principles.c.person_id, ("vector",)),
    PersonalRows("principle_records", principles.c.person_id, child=judgments),
    PersonalRows("open_readings", readings.c.person_id),
    PersonalRows("withdrawn_quotes", withdrawals.c.person_id),
    PersonalRows("disputes", disputes.c.person_id),
    PersonalRows("feedback", feedback.c.person_id),
    PersonalRows("interview", interview_answers.c.person_id),
    PersonalRows("drafts", drafts.c.person_id),
    PersonalRows("sealed_answers", sealed_answers.c.person_id),
    PersonalRows("contexts", contexts.c.person_id),
    PersonalRows("snapshots", snapshots.c.person_id, _OF_COLLEAGUES, only=(~IS_BY_AGENT,)),
    PersonalRows(
        "agent_predictions", snapshots.c.person_id, ("tally", "clues"), only=(IS_BY_AGENT,)
    ),
    PersonalRows("delegation_preferences", preferences.c.person_id),
    PersonalRows("skills", skills.skills.c.person_id),
    PersonalRows("skill_versions", skills.skills.c.person_id, child=skills.versions),
    PersonalRows("skill_proposals", skills.skills.c.person_id, child=skills.proposals),
    PersonalRows("skill_files", skills.contents.c.person_id),
    PersonalRows("a2a_tasks", inquiries.c.person_id),
    PersonalRows("personas", ledger.personas.c.person_id),
    PersonalRows("hermes_instances", ledger.instances.c.person_id),
    PersonalRows("channels", ledger.instances.c.person_id, child=ledger.bindings),
    PersonalRows("speaker_names", decisions.speakers.c.person_id),
    PersonalRows("decision_parts", decisions.decision_participants.c.person_id),
    PersonalRows("messages_sent", fleet.messages.c.sender_id),
    PersonalRows("messages_received", fleet.messages.c.recipient_id),
    PersonalRows("fleet_agents", fleet.agents.c.person_id),
    PersonalRows("secrets_allowed", fleet.allowances.c.person_id),
    PersonalRows("secret_grants", fleet.handles.c.person_id, _KEY),
    PersonalRows("tasks_asked_for", ledger.tasks.c.requester_id, _OF_A_TASK, survives_erasure=True),
    PersonalRows("task_actions", ledger.task_events.c.actor_id, survives_erasure=True),
    PersonalRows("questions_asked", questions.c.asker_id, survives_erasure=True),
    PersonalRows("outcomes_tagged", decisions.decision_outcomes.c.by_id, survives_erasure=True),
    PersonalRows(
        "contracts_to_approve",
        contracts.c.owner_id,
        ("receipt", "signature"),
        survives_erasure=True,
    ),
    PersonalRows("model_usage", fleet.usage.c.person_id, survives_erasure=True),
)

# The export has special code for these.
EXPORTED_SEPARATELY = (choices.c.person_id, audit_log.c.caller_id, audit_log.c.person_id)
# References to the person from records that belong to someone else, or to a team.
REFERENCES_ONLY = (
    choices.c.recorded_by,
    choices.c.moved_by,
    pending_choices.c.recorded_by,
    pending_choices.c.moved_by,
    people.c.invited_by,
    preferences.c.delegate_id,
    former_people.c.person_id,
    private_teams.c.person_id,
    ledger.tasks.c.assignee_id,
    ledger.tasks.c.worker_id,
    decisions.captures.c.requester_id,
    decisions.decision_revisions.c.by_id,
    fleet.review_holds.c.person_id,
)
