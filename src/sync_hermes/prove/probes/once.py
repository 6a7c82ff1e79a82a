"""What may be used once is refused the second time."""

import secrets

from sync_hermes.api import contracts, skills
from sync_hermes.api.fleet.secrets import PUT_SECRET, REDEEM_HANDLE, REQUEST_HANDLE
from sync_hermes.api.invites import ACCEPT_INVITE, CREATE_INVITE
from sync_hermes.api.rules import Role
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK, LIST_SESSIONS, SIGN_IN_PATH
from sync_hermes.core.clock import system_clock
from sync_hermes.delegation.terms.contract import Approval, Contract
from sync_hermes.delegation.terms.modes import Mode
from sync_hermes.delegation.terms.statuses import Status
from sync_hermes.prove.probes.roles import SKILL, skill_saying
from sync_hermes.prove.stage import Stage, made_up
from sync_hermes.prove.verdicts import Breached, Inconclusive, Skipped
from sync_hermes.prove.visitor import KeyHolder, Visitor
from sync_hermes.prove.wire import bearer


def links(stage: Stage) -> str:
    tenant, url = stage.tenant(), stage.wire.url
    admin = tenant.human("an admin", Role.ADMIN)
    link = f"{url}{SIGN_IN_PATH}/{_token_in(admin.may(CREATE_LOGIN_LINK, url=url).url)}"
    first = stage.wire.send("POST", link)
    if not admin.may(LIST_SESSIONS).sessions:
        raise Inconclusive(f"A new sign-in link got {first.status_code}, and started no session.")
    second = stage.wire.send("POST", link)
    if len(admin.may(LIST_SESSIONS).sessions) > 1:
        raise Breached("One sign-in link started two sessions.")
    if second.status_code != 401:
        raise Inconclusive(f"A used sign-in link got {second.status_code}, where 401 is due.")

    invite = admin.may(CREATE_INVITE, team=tenant.team, person=made_up("person"), url=url)
    holder = bearer(_token_in(invite.url))
    Visitor(stage.wire, "the holder of an invite", holder).may(ACCEPT_INVITE, url=url)
    Visitor(stage.wire, "the holder of a used invite", holder).may_not(401, ACCEPT_INVITE, url=url)
    return "A sign-in link started a session, and an invite gave a key. Used again, each got 401."


def approvals(stage: Stage) -> str:
    tenant = stage.tenant()
    person = tenant.human("a person")
    agent = tenant.agent_of(person)
    _approve_a_proposal(person, agent)
    _approve_a_contract(person, agent)
    return (
        "A person approved a skill proposal and a contract, for which their agent got 403. The "
        "proposal got 409 the second time. The contract got 409 under another hash, and once its "
        "worker was said to have it."
    )


def secret_handles(stage: Stage) -> str:
    tenant, value = stage.tenant(), made_up("value")
    admin = tenant.human("an admin", Role.ADMIN)
    secret = {"team": tenant.team, "name": "probe"}
    admin.may(PUT_SECRET, **secret, value=value, allow=[admin.person])
    agent = tenant.agent_of(admin, "the key that asked").pinned()
    handle = agent.may(REQUEST_HANDLE, **secret, purpose="Probe the controls.").handle
    tenant.agent_of(admin, "a key that did not ask").may_not(404, REDEEM_HANDLE, handle=handle)
    if agent.may(REDEEM_HANDLE, handle=handle).value != value:
        raise Inconclusive("A handle was redeemed for something other than its secret.")
    agent.called("a handle's second use").may_not(409, REDEEM_HANDLE, handle=handle)
    return (
        "A handle gave its secret to the key that had asked for it, and got 409 the second time. "
        "Another key of the same person got 404."
    )


def remote_receipts(_: Stage) -> str:
    raise Skipped(
        "A receipt is spent on its remote, and to try one twice would run work there. The "
        "service's part is under one_time_approvals."
    )


def _token_in(link: str) -> str:
    """The rest is dropped, so that no reply can send a probe to another address."""
    return link.rpartition("/")[2]


def _approve_a_proposal(person: KeyHolder, agent: KeyHolder) -> None:
    person.may(skills.PUT_SKILL, name=SKILL, files=skill_saying("First."))
    change = agent.may(skills.PUT_SKILL, name=SKILL, files=skill_saying("Second."), propose=True)
    if not change.proposal:
        raise Breached("A change that was only proposed was applied with no approval.")
    proposal = {"name": SKILL, "id": change.proposal}
    agent.may_not(403, skills.APPROVE_PROPOSAL, **proposal)
    person.may(skills.APPROVE_PROPOSAL, **proposal)
    person.called("a second approval").may_not(409, skills.APPROVE_PROPOSAL, **proposal)


def _approve_a_contract(person: KeyHolder, agent: KeyHolder) -> None:
    """The service never runs a contract, and the key that signs this one goes with its tenant."""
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
    agent.may(contracts.REGISTER_CONTRACT, contract=contract.text)
    approve, named = contracts.APPROVE_CONTRACT, {"id": contract.id, "sha256": contract.sha256}
    agent.may_not(403, approve, **named)
    person.called("another hash").may_not(409, approve, id=contract.id, sha256="0" * 64)
    person.may(approve, **named)
    agent.may(contracts.NOTE_CONTRACT, id=contract.id, status=Status.QUEUED)
    person.called("a contract that its worker has").may_not(409, approve, **named)
