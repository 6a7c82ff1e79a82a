"""Probes the service's orchestrator gate, its service keys, and the running orchestrator."""

from functools import partial
from typing import Any, NamedTuple

from sync_hermes.access.dispatch.admission import THROUGH_ORCHESTRATOR
from sync_hermes.api.access import LIST_MEMBERS
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.api.operation import SERVICE_KEY_HEADER
from sync_hermes.api.orchestrators import LIST_ORCHESTRATORS, REGISTER_ORCHESTRATOR
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.throwaways import CREATE_THROWAWAY_PERSON
from sync_hermes.core.text import listed
from sync_hermes.surfaces.prove.callers import ProbeCaller
from sync_hermes.surfaces.prove.client import ProbeClient, bearer, dig, object_in, rpc
from sync_hermes.surfaces.prove.context import ProbeContext, Tenant, random_name
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive, Skipped

_NOWHERE = "https://orchestrator.invalid"  # The service stores this URL, and never calls it.


class _Dialect(NamedTuple):
    version: str
    method: str
    role: str
    part: dict[str, str]
    parts_at: tuple[str, ...]  # The path to the parts in a reply.


_DIALECTS = (
    _Dialect("1.0", "SendMessage", "ROLE_USER", {}, ("result", "message", "parts")),
    _Dialect("0.3", "message/send", "user", {"kind": "data"}, ("result", "parts")),
)


def gate(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a member")
    agent = tenant.agent_of(person, "an agent alone")
    agent.expect_allowed(QUERY_HISTORY, team=tenant.team)
    beside = {SERVICE_KEY_HEADER: _service_key(tenant)}
    agent.expect_refused(403, QUERY_HISTORY, team=tenant.team)
    tenant.agent_of(person, "a relayed agent", beside).expect_allowed(
        QUERY_HISTORY, team=tenant.team
    )
    return (
        "Once its tenant had an orchestrator, an agent got 403 for the team's decisions over REST "
        "and MCP. With the service key beside its own, it read them."
    )


def identity(context: ProbeContext) -> str:
    tenant = context.tenant()
    person, key = tenant.human("a member"), _service_key(tenant)
    beside = {SERVICE_KEY_HEADER: key}
    tenant.agent_of(person, "a relayed agent", beside).expect_allowed(GET_PROFILE)
    rows = tenant.operator.call(LIST_AUDIT, person=person.person, limit=1).entries
    if not any(row.surface == THROUGH_ORCHESTRATOR and row.service_key_id for row in rows):
        raise Breached("A relayed call was not logged as the orchestrator's.")
    alone = ProbeCaller(context.client, "a service key alone", bearer(key) | beside)
    alone.expect_refused(401, GET_PROFILE)
    person.expect_allowed(LIST_MEMBERS, team=tenant.team)
    human = ProbeCaller(context.client, "a relayed human key", bearer(person.key.key) | beside)
    human.expect_refused(403, LIST_MEMBERS, team=tenant.team)
    other = context.tenant()
    foreign = other.agent_of(other.human("a stranger"), "another tenant's service key", beside)
    foreign.expect_refused(401, GET_PROFILE)
    return (
        "Beside a caller's key, a service key read that caller's profile, and the log named both. "
        "Alone, or in another tenant, it got 401. It got 403 for what is for people alone."
    )


def dialects(context: ProbeContext) -> str:
    known = context.operator.call(LIST_ORCHESTRATORS).orchestrators
    if not (url := next((one.url for one in known if not one.revoked_at), None)):
        raise Skipped("This tenant has no orchestrator. `sync-hermes orchestrator init` makes one.")
    context.check_service()
    failed = []
    for dialect in _DIALECTS:
        # An orchestrator serves only its own tenant, so this person cannot be in a throwaway one.
        issued = context.operator.call(CREATE_THROWAWAY_PERSON)
        ask = partial(_ask_for_a_profile, context.client, url, dialect)
        status, profile = ask(bearer(issued.key))
        if dig(profile, "person") != issued.person:
            failed.append(f"A2A {dialect.version} got {status} and not the caller's profile")
            continue
        status, profile = ask({})
        if profile:
            raise Breached(f"{url} answered a caller with no key in A2A {dialect.version}.")
        if status != 401:
            raise Inconclusive(f"With no key, A2A {dialect.version} got {status}, and not 401.")
    if failed:  # One dialect failing is a breach. If all fail, nothing is proved.
        ending = Inconclusive if len(failed) == len(_DIALECTS) else Breached
        raise ending(f"At {url}, {listed(failed)}.")
    return (
        f"The orchestrator at {url} gave a caller their own profile in A2A 1.0 and in 0.3. With no "
        "key, each got 401."
    )


def _service_key(tenant: Tenant) -> str:
    return tenant.operator.call(REGISTER_ORCHESTRATOR, url=_NOWHERE).key


def _ask_for_a_profile(
    client: ProbeClient, url: str, dialect: _Dialect, headers: dict[str, str]
) -> tuple[int, Any]:
    """Asks by the skill's id, so that no model is needed."""
    assert GET_PROFILE.skill
    part = {**dialect.part, "data": {"skill": GET_PROFILE.skill.id, "args": {}}}
    message = {"messageId": random_name("message"), "role": dialect.role, "parts": [part]}
    call = rpc(dialect.method, {"message": message})
    response = client.send(
        "POST", url, json=call, headers=headers | {"A2A-Version": dialect.version}
    )
    return response.status_code, dig(object_in(response), *dialect.parts_at, 1, "data", "result")
