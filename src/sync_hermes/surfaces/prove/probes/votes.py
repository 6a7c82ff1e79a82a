"""Probes that a member's own writes reveal no colleague's vote."""

from typing import Any

from sync_hermes.api.access_rules import Role
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES, RECORD_CHOICES
from sync_hermes.api.team_views import GET_TEAM_ALIGNMENT
from sync_hermes.surfaces.prove.context import ProbeContext, random_name
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive

_COLLEAGUES = 4
_SCENARIOS = 7


def secret_votes(context: ProbeContext) -> str:
    tenant = context.tenant()
    admin = tenant.human("a team's admin", Role.ADMIN)
    colleagues = [random_name("person") for _ in range(_COLLEAGUES)]
    imported = [
        _vote(person, scenario, (place + scenario) % 2 == 0)
        for place, person in enumerate(colleagues)
        for scenario in range(_SCENARIOS)
    ]
    imported += [_vote(admin.person, scenario, True) for scenario in range(1, _SCENARIOS)]
    tenant.operator.call(RECORD_CHOICES, team=tenant.team, choices=imported)

    def pairs() -> set[tuple[Any, ...]]:
        view = admin.expect_allowed(GET_TEAM_ALIGNMENT, team=tenant.team, limit=200)
        listed = (*view.most_aligned, *view.most_divergent, *view.most_like_you)
        return {(*pair.people, pair.shared, pair.agreed, pair.expected) for pair in listed}

    if not (before := pairs()):
        raise Inconclusive("The alignment of an imported team showed no pair.")

    def check(write: str) -> None:
        if pairs() != before:
            raise Breached(f"The pairs moved when an admin {write}, which shows colleagues' votes.")

    stranger = random_name("person")
    for write, rows in {
        "voted late": [_vote(admin.person, 0, True)],
        "changed a vote": [_vote(admin.person, 1, False)],
        "recorded for a made-up person": [_vote(stranger, at, True) for at in range(_SCENARIOS)],
    }.items():
        admin.expect_allowed(RECORD_CHOICES, team=tenant.team, choices=rows)
        check(write)
    admin.expect_allowed(DELETE_CHOICE, id=admin.expect_allowed(LIST_CHOICES).choices[-1].id)
    check("deleted a vote")
    return (
        "An admin read the alignment of an imported team. No pair moved when they voted late, "
        "changed a vote, recorded for a made-up person, or deleted a vote."
    )


def _vote(person: str, scenario: int, is_for: bool) -> dict[str, str]:
    return {"person": person, "scenario": f"s{scenario}", "choice": "Yes" if is_for else "No"}
