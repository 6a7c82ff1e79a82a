"""Every control, by the name that reports and `--only` use, in the order in which it is probed."""

from collections.abc import Callable

from sync_hermes.surfaces.prove.context import ProbeContext
from sync_hermes.surfaces.prove.probes import (
    audit,
    dangerous_commands,
    handles,
    in_hermes,
    isolation,
    keys,
    orchestrator,
    rate_limit,
    roles,
    single_use,
    votes,
)

CONTROLS: dict[str, Callable[[ProbeContext], str]] = {
    "key_required": keys.key_required,
    "revocation": keys.revocation,
    "tenant_isolation": isolation.of_tenants,
    "team_isolation": isolation.of_teams,
    "no_cross_person_profile": isolation.of_profiles,
    "secret_votes": votes.secret_votes,
    "admin_only_writes": roles.admin_only_writes,
    "choices_need_accepting": handles.choices_need_accepting,
    "names_stay_in_their_team": handles.names_stay_in_their_team,
    "rate_limit": rate_limit.rate_limit,
    "audit_row_for_each_call": audit.row_for_each_call,
    "skill_locks": roles.skill_locks,
    "one_time_links": single_use.links,
    "one_time_approvals": single_use.approvals,
    "one_time_secret_handles": single_use.secret_handles,
    "one_time_remote_receipts": single_use.remote_receipts,
    "orchestrator_gate": orchestrator.gate,
    "orchestrator_identity": orchestrator.identity,
    "a2a_dialects": orchestrator.dialects,
    "profile_reaches_model": in_hermes.profile_reaches_model,
    "rules_hold_in_hermes": in_hermes.rules_hold,
    "dangerous_commands_need_confirmation": dangerous_commands.need_confirmation,
}
