"""The service's gate and service keys, and the orchestrator that is running."""

from functools import partial
from typing import Any, NamedTuple

from sync_hermes.api.access import LIST_MEMBERS
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.api.operation import SERVICE_KEY_HEADER
from sync_hermes.api.orchestrators import LIST_ORCHESTRATORS, REGISTER_ORCHESTRATOR
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.throwaways import CREATE_THROWAWAY_PERSON
from sync_hermes.core.text import listed
from sync_hermes.door.admission import THROUGH_ORCHESTRATOR
from sync_hermes.prove.stage import Stage, Tenant, made_up
from sync_hermes.prove.verdicts import Breached, Inconclusive, Skipped
from sync_hermes.prove.visitor import Visitor
from sync_hermes.prove.wire import Wire, bearer, dig, object_in, rpc

_NOWHERE = "https://orchestrator.invalid"  # The service only names it, and never calls it.


class _Dialect(NamedTuple):
    version: str
    method: str
    role: str
    part: dict[str, str]
    parts_at: tuple[str, ...]  # In the reply.


_DIALECTS = (
    _Dialect("1.0", "SendMessage", "ROLE_USER", {}, ("result", "message", "parts")),
    _Dialect("0.3", "message/send", "user", {"kind": "data"}, ("result", "parts")),
)


def gate(stage: Stage) -> str:
    tenant = stage.tenant()
    person = tenant.human("a member")
    agent = tenant.agent_of(person, "an agent alone")
    agent.may(QUERY_HISTORY, team=tenant.team)
    beside = {SERVICE_KEY_HEADER: _service_key(tenant)}
    agent.may_not(403, QUERY_HISTORY, team=tenant.team)
    tenant.agent_of(person, "a relayed agent", beside).may(QUERY_HISTORY, team=tenant.team)
    return (
        "Once its tenant had an orchestrator, an agent got 403 for the team's decisions over REST "
        "and MCP. With the service key beside its own, it read them."
    )


def identity(stage: Stage) -> str:
    tenant = stage.tenant()
    person, key = tenant.human("a member"), _service_key(tenant)
    beside = {SERVICE_KEY_HEADER: key}
    tenant.agent_of(person, "a relayed agent", beside).may(GET_PROFILE)
    rows = tenant.operator.call(LIST_AUDIT, person=person.person, limit=1).entries
    if not any(row.surface == THROUGH_ORCHESTRATOR and row.service_key_id for row in rows):
        raise Breached("A relayed call was not logged as the orchestrator's.")
    alone = Visitor(stage.wire, "a service key alone", bearer(key) | beside)
    alone.may_not(401, GET_PROFILE)
    person.may(LIST_MEMBERS, team=tenant.team)
    human = Visitor(stage.wire, "a relayed human key", bearer(person.key.key) | beside)
    human.may_not(403, LIST_MEMBERS, team=tenant.team)
    other = stage.tenant()
    foreign = other.agent_of(other.human("a stranger"), "another tenant's service key", beside)
    foreign.may_not(401, GET_PROFILE)
    return (
        "Beside a caller's key, a service key read that caller's profile, and the log named both. "
        "Alone, or in another tenant, it got 401. It got 403 for what is for people alone."
    )


def dialects(stage: Stage) -> str:
    known = stage.operator.call(LIST_ORCHESTRATORS).orchestrators
    if not (url := next((one.url for one in known if not one.revoked_at), None)):
        raise Skipped("This tenant has no orchestrator. `sync-hermes orchestrator init` makes one.")
    stage.check_service()
    failed = []
    for dialect in _DIALECTS:
        # An orchestrator serves only its own tenant, so this person cannot be in a throwaway one.
        issued = stage.operator.call(CREATE_THROWAWAY_PERSON)
        ask = partial(_ask_for_a_profile, stage.wire, url, dialect)
        status, profile = ask(bearer(issued.key))
        if dig(profile, "person") != issued.person:
            failed.append(f"A2A {dialect.version} got {status} and not the caller's profile")
            continue
        status, profile = ask({})
        if profile:
            raise Breached(f"{url} answered a caller with no key in A2A {dialect.version}.")
        if status != 401:
            raise Inconclusive(f"With no key, A2A {dialect.version} got {status}, and not 401.")
    if failed:  # Each dialect is the other's twin.
        ending = Inconclusive if len(failed) == len(_DIALECTS) else Breached
        raise ending(f"At {url}, {listed(failed)}.")
    return (
        f"The orchestrator at {url} gave a caller their own profile in A2A 1.0 and in 0.3. With no "
        "key, each got 401."
    )


def _service_key(tenant: Tenant) -> str:
    return tenant.operator.call(REGISTER_ORCHESTRATOR, url=_NOWHERE).key


def _ask_for_a_profile(
    wire: Wire, url: str, dialect: _Dialect, headers: dict[str, str]
) -> tuple[int, Any]:
    """By the skill's id, which needs no model."""
    assert GET_PROFILE.skill
    part = {**dialect.part, "data": {"skill": GET_PROFILE.skill.id, "args": {}}}
    message = {"messageId": made_up("message"), "role": dialect.role, "parts": [part]}
    call = rpc(dialect.method, {"message": message})
    response = wire.send("POST", url, json=call, headers=headers | {"A2A-Version": dialect.version})
    return response.status_code, dig(object_in(response), *dialect.parts_at, 1, "data", "result")
