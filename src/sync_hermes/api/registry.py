"""Every operation there is. What is not listed here cannot be called."""

from typing import Any

from sync_hermes.api import (
    access,
    audit,
    captures,
    choices,
    contracts,
    daos,
    decisions,
    drafts,
    fathom,
    forecasts,
    inquiries,
    interview,
    invites,
    merging,
    orchestrators,
    profiles,
    push,
    questions,
    shadow,
    sign_ins,
    skills,
    sources,
    team_views,
    throwaways,
    trust,
    visibility,
)
from sync_hermes.api.fleet import costs, messages, rollouts, roster, secrets
from sync_hermes.api.fleet import work as fleet_work
from sync_hermes.api.ledger import importing, origins, tasks, waiting, work, workflows
from sync_hermes.api.operation import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    *profiles.OPERATIONS,
    *interview.OPERATIONS,
    *drafts.OPERATIONS,
    *forecasts.OPERATIONS,
    *shadow.OPERATIONS,
    *team_views.OPERATIONS,
    *trust.OPERATIONS,
    *questions.OPERATIONS,
    *captures.OPERATIONS,
    *decisions.OPERATIONS,
    *fathom.OPERATIONS,
    *skills.OPERATIONS,
    *choices.OPERATIONS,
    *sources.OPERATIONS,
    *daos.OPERATIONS,
    *tasks.OPERATIONS,
    *work.OPERATIONS,
    *workflows.OPERATIONS,
    *waiting.OPERATIONS,
    *origins.OPERATIONS,
    *importing.OPERATIONS,
    *contracts.OPERATIONS,
    *roster.OPERATIONS,
    *fleet_work.OPERATIONS,
    *messages.OPERATIONS,
    *secrets.OPERATIONS,
    *rollouts.OPERATIONS,
    *costs.OPERATIONS,
    *access.OPERATIONS,
    *invites.OPERATIONS,
    *merging.OPERATIONS,
    *sign_ins.OPERATIONS,
    *visibility.OPERATIONS,
    *orchestrators.OPERATIONS,
    *inquiries.OPERATIONS,
    *push.OPERATIONS,
    *throwaways.OPERATIONS,
    *audit.OPERATIONS,
)

A2A_SKILLS = {operation.skill.id: operation for operation in OPERATIONS if operation.skill}
