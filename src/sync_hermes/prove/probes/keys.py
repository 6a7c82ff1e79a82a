"""Nothing is answered without a live key."""

from sync_hermes.access.keys import new_key
from sync_hermes.api.access import GET_IDENTITY, REVOKE_KEY
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.rules import CallerKind
from sync_hermes.prove.stage import Stage
from sync_hermes.prove.visitor import Visitor
from sync_hermes.prove.wire import Surface, bearer


def key_required(stage: Stage) -> str:
    # First, since a service that takes everyone for one person fails the twin. Only a name is asked
    # for, which is all that such a service then gives away.
    keyless = Visitor(stage.wire, "a caller with no key", {})
    keyless.may_not(401, GET_IDENTITY)
    stage.tenant().human("a person with a key").may(GET_PROFILE)
    keyless.may_not_over(401, GET_PROFILE, [Surface.MCP])  # REST again would cost a sign-in.
    _, unknown = new_key(CallerKind.AGENT)
    Visitor(stage.wire, "a caller with a made-up key", bearer(unknown)).may_not(401, GET_PROFILE)
    return (
        "A call with no key, and one with a made-up key, got 401 over REST and MCP. A real key "
        "read its profile over both."
    )


def revocation(stage: Stage) -> str:
    tenant = stage.tenant()
    person = tenant.human("a person")
    agent = tenant.agent_of(person)
    agent.may(GET_PROFILE)
    person.may(REVOKE_KEY, id=agent.key.id)
    agent.pinned().called("a revoked key").may_not(401, GET_PROFILE)
    person.may(GET_PROFILE)
    return (
        "A key read its profile, was revoked, and got 401 on its next calls over REST and MCP. Its "
        "person's other key still worked."
    )
