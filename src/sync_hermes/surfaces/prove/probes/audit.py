"""Probes that every answered call has a row in the audit log."""

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.skills import PUT_SKILL
from sync_hermes.surfaces.prove.client import Surface
from sync_hermes.surfaces.prove.context import ProbeContext
from sync_hermes.surfaces.prove.probes.roles import SKILL, skill_saying
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive

_OUTCOMES = {200: "ok", 403: "forbidden"}


def row_for_each_call(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a member")
    person.expect_allowed(GET_PROFILE)
    person.expect_allowed(PUT_SKILL, name=SKILL, files=skill_saying("First."))
    # This call is refused for the kind of key, so it does not depend on the checks of roles.
    agent = tenant.agent_of(person)
    refused = agent.ask(ADD_MEMBER, team=tenant.team, person=person.person)
    if refused.status not in _OUTCOMES:
        raise Inconclusive(f"For {agent.who}, {refused}, where 403 is due.")
    due = [
        *((GET_PROFILE.name, surface, "ok") for surface in Surface),
        (PUT_SKILL.name, Surface.REST, "ok"),
        (ADD_MEMBER.name, Surface.REST, _OUTCOMES[refused.status]),
    ]

    # Read from the store directly, since the service under test cannot be trusted.
    rows = tenant.operator.call(LIST_AUDIT, person=person.person, limit=4 * len(due)).entries
    logged = {
        (row.operation, row.surface.upper(), row.outcome): row.seq
        for row in rows
        if row.caller == person.person and row.key_id
    }
    for operation, surface, outcome in due:
        if (operation, surface, outcome) not in logged:
            raise Breached(
                f"{operation} over {surface} was answered ({outcome}), and the log has no such row."
            )
    return (
        "A read over REST, a read over MCP, a write and a refusal each had a row in the store, "
        f"with caller, key and outcome: rows {', '.join(str(logged[one]) for one in due)}."
    )
