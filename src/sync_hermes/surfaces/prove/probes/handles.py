"""Probes that a member gains nothing by using a handle before its person joins."""

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.access_rules import Role
from sync_hermes.api.choices import LIST_CHOICES, RECORD_CHOICES
from sync_hermes.api.invites import ACCEPT_INVITE, CREATE_INVITE
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.pending_choices import ACCEPT_CHOICES, LIST_PENDING_CHOICES
from sync_hermes.surfaces.prove.callers import ProbeCaller
from sync_hermes.surfaces.prove.client import bearer, token_in
from sync_hermes.surfaces.prove.context import ProbeContext, random_name
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive


def choices_need_accepting(context: ProbeContext) -> str:
    tenant = context.tenant()
    member, handle = tenant.human("a member"), random_name("person")
    member.expect_allowed(RECORD_CHOICES, team=random_name("team"), choices=[_row(handle)])
    newcomer = tenant.human("a newcomer", person=handle)
    agent = tenant.agent_of(newcomer)
    if agent.expect_allowed(LIST_CHOICES).total:
        raise Breached("A newcomer's agent was given a choice that a member had recorded for them.")
    member.expect_allowed(RECORD_CHOICES, team=random_name("team"), choices=[_row(handle)])
    if agent.expect_allowed(LIST_CHOICES).total:
        raise Breached("A choice that a member recorded for someone with a key counted at once.")

    ids = [one.id for one in newcomer.expect_allowed(LIST_PENDING_CHOICES).choices]
    if not ids:
        raise Inconclusive("What a member recorded for a newcomer does not wait for them.")
    agent.expect_refused(403, ACCEPT_CHOICES, ids=ids)
    member.expect_refused(404, ACCEPT_CHOICES, person=handle, ids=ids)
    newcomer.expect_allowed(ACCEPT_CHOICES, ids=ids)
    if agent.expect_allowed(LIST_CHOICES).total != 2:
        raise Inconclusive("The choices that a newcomer accepted do not count.")
    return (
        "A member recorded a choice for a handle before its person had a key, and one after. "
        "Neither reached that person's agent until they accepted it. The agent got 403 for "
        "accepting, and the member 404."
    )


def names_stay_in_their_team(context: ProbeContext) -> str:
    tenant = context.tenant()
    member, own_team = tenant.human("a member"), random_name("team")
    merged, invited = random_name("person"), random_name("person")
    member.expect_allowed(ADD_MEMBER, team=own_team, person=merged)
    member.expect_allowed(MERGE_PEOPLE, old=merged, into=member.person)
    if member.expect_allowed(ADD_MEMBER, team=own_team, person=merged).person != member.person:
        raise Inconclusive("An alias does not hold in the team in which it was made.")
    elsewhere = random_name("team")
    if tenant.operator.call(ADD_MEMBER, team=elsewhere, person=merged).person != merged:
        raise Breached("An alias that a member made gave them a place in another team.")

    link = member.expect_allowed(
        CREATE_INVITE, team=own_team, person=invited, url=context.client.url
    ).url
    holder = ProbeCaller(context.client, "the inviter", bearer(token_in(link)))
    holder.expect_allowed(ACCEPT_INVITE, url=context.client.url)
    owner = tenant.human("another team's owner", Role.OWNER, elsewhere)
    owner.expect_refused(409, ADD_MEMBER, team=elsewhere, person=invited)
    owner.expect_allowed(ADD_MEMBER, team=elsewhere, person=invited, same_person=True)
    return (
        "A member merged one handle into their own, and took another by their own invite. In "
        "another team the first meant a new person, and the second got 409 until its owner vouched."
    )


def _row(person: str) -> dict[str, str]:
    return {"person": person, "question": "Probe the controls?", "choice": "Yes"}
