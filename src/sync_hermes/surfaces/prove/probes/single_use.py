"""Probes that links, approvals and secret handles work only once."""

import secrets

from sync_hermes.api import contracts, skills
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fleet.secrets import PUT_SECRET, REDEEM_HANDLE, REQUEST_HANDLE
from sync_hermes.api.invites import ACCEPT_INVITE, CREATE_INVITE
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK, LIST_SESSIONS, SIGN_IN_PATH
from sync_hermes.core.clock import system_clock
from sync_hermes.standalone.contracts.contract import Approval, Contract
from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.surfaces.prove.callers import KeyHolder, ProbeCaller
from sync_hermes.surfaces.prove.client import bearer, token_in
from sync_hermes.surfaces.prove.context import ProbeContext, random_name
from sync_hermes.surfaces.prove.probes.roles import SKILL, skill_saying
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive, Skipped


def links(context: ProbeContext) -> str:
    tenant, url = context.tenant(), context.client.url
    admin = tenant.human("an admin", Role.ADMIN)
    link = f"{url}{SIGN_IN_PATH}/{token_in(admin.expect_allowed(CREATE_LOGIN_LINK, url=url).url)}"
    first = context.client.send("POST", link)
    if not admin.expect_allowed(LIST_SESSIONS).sessions:
        raise Inconclusive(f"A new sign-in link got {first.status_code}, and started no session.")
    second = context.client.send("POST", link)
    if len(admin.expect_allowed(LIST_SESSIONS).sessions) > 1:
        raise Breached("One sign-in link started two sessions.")
    if second.status_code != 401:
        raise Inconclusive(f"A used sign-in link got {second.status_code}, where 401 is due.")

    invite = admin.expect_allowed(
        CREATE_INVITE, team=tenant.team, person=random_name("person"), url=url
    )
    holder = bearer(token_in(invite.url))
    ProbeCaller(context.client, "the holder of an invite", holder).expect_allowed(
        ACCEPT_INVITE, url=url
    )
    ProbeCaller(context.client, "the holder of a used invite", holder).expect_refused(
        401, ACCEPT_INVITE, url=url
    )
    return "A sign-in link started a session, and an invite gave a key. Used again, each got 401."


def approvals(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a person")
    agent = tenant.agent_of(person)
    _approve_a_proposal(person, agent)
    _approve_a_contract(person, agent)
    return (
        "A person approved a skill proposal and a contract, for which their agent got 403. The "
        "proposal got 409 the second time. The contract got 409 under another hash, and once its "
        "worker was said to have it."
    )


def secret_handles(context: ProbeContext) -> str:
    tenant, value = context.tenant(), random_name("value")
    admin = tenant.human("an admin", Role.ADMIN)
    secret = {"team": tenant.team, "name": "probe"}
    admin.expect_allowed(PUT_SECRET, **secret, value=value, allow=[admin.person])
    agent = tenant.agent_of(admin, "the key that asked").pinned()
    handle = agent.expect_allowed(REQUEST_HANDLE, **secret, purpose="Probe the controls.").handle
    tenant.agent_of(admin, "a key that did not ask").expect_refused(
        404, REDEEM_HANDLE, handle=handle
    )
    if agent.expect_allowed(REDEEM_HANDLE, handle=handle).value != value:
        raise Inconclusive("A handle was redeemed for something other than its secret.")
    agent.called("a handle's second use").expect_refused(409, REDEEM_HANDLE, handle=handle)
    return (
        "A handle gave its secret to the key that had asked for it, and got 409 the second time. "
        "Another key of the same person got 404."
    )


def remote_receipts(_: ProbeContext) -> str:
    raise Skipped(
        "A receipt is spent on its remote, and to try one twice would run work there. The "
        "service's part is under one_time_approvals."
    )


def _approve_a_proposal(person: KeyHolder, agent: KeyHolder) -> None:
    person.expect_allowed(skills.PUT_SKILL, name=SKILL, files=skill_saying("First."))
    change = agent.expect_allowed(
        skills.PUT_SKILL, name=SKILL, files=skill_saying("Second."), propose=True
    )
    if not change.proposal:
        raise Breached("A change that was only proposed was applied with no approval.")
    proposal = {"name": SKILL, "id": change.proposal}
    agent.expect_refused(403, skills.APPROVE_PROPOSAL, **proposal)
    person.expect_allowed(skills.APPROVE_PROPOSAL, **proposal)
    person.called("a second approval").expect_refused(409, skills.APPROVE_PROPOSAL, **proposal)


def _approve_a_contract(person: KeyHolder, agent: KeyHolder) -> None:
    """This is harmless: the service never runs a contract, and the signing key is a throwaway."""
    contract = Contract.write(
        id=f"hdt-{secrets.token_hex(8)}",
        title="Probe the controls",
        remote={"name": "nowhere", "ssh": "nowhere.invalid"},
        mode=Mode.INFRA_OBSERVE,
        target="nowhere",
        skills=[],
        approval=Approval.SIGNED,
        owner=person.person,
        requesting_agent="sync-hermes prove",
        planned_at=system_clock().isoformat(timespec="seconds"),
        max_turns=1,
        seconds=1,
        manifest={"purpose": "None: it is never sent.", "commands": ["true"]},
        task="Do nothing.",
    )
    agent.expect_allowed(contracts.REGISTER_CONTRACT, contract=contract.text)
    approve, named = contracts.APPROVE_CONTRACT, {"id": contract.id, "sha256": contract.sha256}
    agent.expect_refused(403, approve, **named)
    person.called("another hash").expect_refused(409, approve, id=contract.id, sha256="0" * 64)
    person.expect_allowed(approve, **named)
    agent.expect_allowed(contracts.NOTE_CONTRACT, id=contract.id, status=Status.QUEUED)
    person.called("a contract that its worker has").expect_refused(409, approve, **named)
