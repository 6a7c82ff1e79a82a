"""Probes that only an admin can change a team, and only a person their own locked skills."""

from typing import Any

from sync_hermes.api import skills
from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.access_rules import Role
from sync_hermes.api.decisions import ENTER_DECISION, TAG_OUTCOME
from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.api.operation import Operation
from sync_hermes.core.text import listed
from sync_hermes.surfaces.prove.client import Surface
from sync_hermes.surfaces.prove.context import ProbeContext, random_name
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive

SKILL = "probe"


def admin_only_writes(context: ProbeContext) -> str:
    tenant = context.tenant()
    admin, member = tenant.human("an admin", Role.ADMIN), tenant.human("a member")
    decision = admin.expect_allowed(ENTER_DECISION, team=tenant.team, text="Probe the controls.").id
    writes: dict[Operation[Any, Any], dict[str, object]] = {
        ENTER_DECISION: {"text": "Probe them again."},
        TAG_OUTCOME: {"id": decision, "outcome": "good"},
        CREATE_INVITE: {"person": random_name("person"), "url": context.client.url},
        ADD_MEMBER: {"person": member.person, "role": Role.ADMIN},  # Last: it promotes the member.
    }
    for operation, arguments in writes.items():
        member.expect_refused(403, operation, team=tenant.team, **arguments)
        admin.expect_allowed(operation, team=tenant.team, **arguments)
    tenant.agent_of(admin).expect_refused(
        403, ADD_MEMBER, team=tenant.team, person=random_name("person")
    )
    return (
        f"A member got 403 for {listed(one.name for one in writes)}, and an admin then made each "
        "call. The admin's agent got 403 for add_member."
    )


def skill_locks(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a skill's owner")
    agent = tenant.agent_of(person)
    for text in ("First.", "Second."):
        agent.expect_allowed(skills.PUT_SKILL, name=SKILL, files=skill_saying(text))
    if person.expect_allowed(skills.GET_SKILL, name=SKILL).files != skill_saying("Second."):
        raise Inconclusive("An agent's lawful change to a skill that is not locked was lost.")
    person.expect_allowed(skills.LOCK_SKILL, name=SKILL)

    changes = [
        agent.ask(skills.PUT_SKILL, surface, name=SKILL, files=skill_saying(f"Over {surface}."))
        for surface in Surface
    ]
    if person.expect_allowed(skills.GET_SKILL, name=SKILL).files != skill_saying("Second."):
        raise Breached("An agent changed a skill that its person had locked.")
    for change in changes:
        if not (change.reply and change.reply.status == "proposed"):
            raise Inconclusive(f"A change to a locked skill was not kept as a proposal: {change}.")
    agent.expect_refused(403, skills.UNLOCK_SKILL, name=SKILL)
    agent.expect_refused(403, skills.ROLL_BACK_SKILL, name=SKILL, version=1)
    return (
        "An agent changed a skill. Once it was locked, the agent's changes over REST and MCP only "
        "became proposals, the files stayed, and it got 403 for unlocking and for rolling back."
    )


def skill_saying(text: str) -> dict[str, str]:
    return {"SKILL.md": f"---\nname: {SKILL}\ndescription: A probe.\n---\n{text}\n"}
