"""Probes that no call is answered without a valid key."""

from sync_hermes.access.keys import new_key
from sync_hermes.api.access import GET_IDENTITY, REVOKE_KEY
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.surfaces.prove.callers import ProbeCaller
from sync_hermes.surfaces.prove.client import Surface, bearer
from sync_hermes.surfaces.prove.context import ProbeContext


def key_required(context: ProbeContext) -> str:
    # This comes first: a service that treats everyone as one person would fail the allowed call,
    # and hide the breach. It asks only for a name, so such a service leaks nothing more.
    keyless = ProbeCaller(context.client, "a caller with no key", {})
    keyless.expect_refused(401, GET_IDENTITY)
    context.tenant().human("a person with a key").expect_allowed(GET_PROFILE)
    # Over REST too, it would count as another failed sign-in.
    keyless.expect_refused_over(401, GET_PROFILE, [Surface.MCP])
    _, unknown = new_key(CallerKind.AGENT)
    ProbeCaller(context.client, "a caller with a made-up key", bearer(unknown)).expect_refused(
        401, GET_PROFILE
    )
    return (
        "A call with no key, and one with a made-up key, got 401 over REST and MCP. A real key "
        "read its profile over both."
    )


def revocation(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a person")
    agent = tenant.agent_of(person)
    agent.expect_allowed(GET_PROFILE)
    person.expect_allowed(REVOKE_KEY, id=agent.key.id)
    agent.pinned().called("a revoked key").expect_refused(401, GET_PROFILE)
    person.expect_allowed(GET_PROFILE)
    return (
        "A key read its profile, was revoked, and got 401 on its next calls over REST and MCP. Its "
        "person's other key still worked."
    )
