"""Every control, by the name that reports and `--only` use, in the order in which it is probed."""

from collections.abc import Callable

from sync_hermes.prove.probes import (
    audit,
    in_hermes,
    isolation,
    keys,
    once,
    orchestrator,
    rate_limit,
    roles,
)
from sync_hermes.prove.stage import Stage

CONTROLS: dict[str, Callable[[Stage], str]] = {
    "key_required": keys.key_required,
    "revocation": keys.revocation,
    "tenant_isolation": isolation.of_tenants,
    "team_isolation": isolation.of_teams,
    "no_cross_person_profile": isolation.of_profiles,
    "admin_only_writes": roles.admin_only_writes,
    "rate_limit": rate_limit.rate_limit,
    "audit_row_for_each_call": audit.row_for_each_call,
    "skill_locks": roles.skill_locks,
    "one_time_links": once.links,
    "one_time_approvals": once.approvals,
    "one_time_secret_handles": once.secret_handles,
    "one_time_remote_receipts": once.remote_receipts,
    "orchestrator_gate": orchestrator.gate,
    "orchestrator_identity": orchestrator.identity,
    "a2a_dialects": orchestrator.dialects,
    "profile_reaches_model": in_hermes.profile_reaches_model,
    "rules_hold_in_hermes": in_hermes.rules_hold,
}
