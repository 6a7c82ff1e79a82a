"""Each control is broken in turn, in the service that runs in this process, and must be caught."""

import pytest
from sqlalchemy import delete, false, select, true, update
from starlette.responses import JSONResponse

from sync_hermes.access import (
    directory,
    handle_trust,
    invite_handlers,
    key_handlers,
    membership,
    permissions,
    sign_ins,
)
from sync_hermes.access.audit import log
from sync_hermes.access.dispatch import admission
from sync_hermes.access.tables import teams
from sync_hermes.api.access_rules import Role
from sync_hermes.app.merging import handlers as merging
from sync_hermes.core.named import Named
from sync_hermes.people.choices import recording
from sync_hermes.people.pending_choices import first_access
from sync_hermes.surfaces.http import mcp, rest
from sync_hermes.surfaces.prove.controls import CONTROLS
from sync_hermes.teams.views import handlers as view_handlers
from sync_hermes.work.delegation import handlers as contracts
from sync_hermes.work.fleet import secrets
from sync_hermes.work.fleet.tables import handles
from sync_hermes.work.skills import changes as skill_changes
from sync_hermes.work.skills import proposals
from tests.support.proving import contents, finding_of, start_orchestrator

pytestmark = pytest.mark.slow


def any_key_will_do(surface):
    def breaking(real, site):
        site.member("ada")
        key = site.key("ada")

        def credentials_from(*arguments):
            credentials = real(*arguments)
            return (
                credentials
                if credentials.key.startswith("sync_human_")
                else credentials._replace(key=key)
            )

        return credentials_from

    return surface, "credentials_from", breaking


def lends_a_key(real, site):
    site.member("ada")
    key = site.key("ada")
    return lambda *given: real(*given)._replace(key=real(*given).key or key)


def counts_no_mcp(real, _):
    return lambda credentials, *more: (
        None if credentials.surface == "mcp" else real(credentials, *more)
    )


def never_revoked(real, _):
    return lambda *given: {k: v._replace(revoked=False) for k, v in real(*given).items()}


def owns_other_tenants_teams(real, _):
    def team_and_role(call, handle):
        elsewhere = select(teams.c.id, teams.c.handle).filter_by(handle=handle)
        found = call.db.execute(elsewhere.order_by(teams.c.id)).first()
        own = real(call, handle)
        return (Named(*found), Role.OWNER) if found and not own[0] else own

    return team_and_role


def member_of_every_team(real, _):
    return lambda *given: (real(*given)[0], real(*given)[1] or Role.MEMBER)


def always_current(real, _):
    return lambda call, current: real(call, current=True)


def sees_anyone(real, _):
    return lambda call, handle: directory.find_person(call, handle) if handle else real(call, None)


def counts_and_never_refuses(real, _):
    return lambda *given: [turn._replace(number=1) for turn in real(*given)]


def logs_only(is_kept):
    return lambda real, _: lambda db, at, entries: real(db, at, list(filter(is_kept, entries)))


def always_open(real, _):
    return lambda *given: {**real(*given), "state": "open", "verdict": None}


def forgets_redemptions(real, _):
    def authorize_team(call, team):
        call.db.execute(update(handles).values(redeemed_at=None))
        return real(call, team)

    return authorize_team


def relays_for_any_tenant(real, _):
    return lambda key, surface, relay: real(key, surface, relay)._replace(
        service_key_id=relay and relay.id
    )


def giving(value):
    return lambda *_: lambda *_, **__: value


# Each case: the control, text that its evidence must hold, and the patches that break it.
BREAKS = [
    ("key_required", "no key", [any_key_will_do(rest)]),
    ("key_required", "over MCP got 200", [any_key_will_do(mcp)]),
    ("key_required", "no key, get_profile", [(mcp, "credentials_from", lends_a_key)]),
    ("revocation", "a revoked key", [(admission, "look_up", never_revoked)]),
    ("tenant_isolation", "list_members", [(membership, "team_and_role", owns_other_tenants_teams)]),
    ("tenant_isolation", "revoke_key", [(key_handlers, "visible_people", giving(true()))]),
    ("team_isolation", "list_members", [(membership, "team_and_role", member_of_every_team)]),
    ("secret_votes", "voted late", [(view_handlers, "Views", always_current)]),
    ("no_cross_person_profile", "get_profile", [(permissions, "visible_person", sees_anyone)]),
    ("admin_only_writes", "a member", [(Role, "covers", giving(True))]),
    ("choices_need_accepting", "newcomer's agent", [(first_access, "make_pending", giving({}))]),
    ("choices_need_accepting", "counted at once", [(recording, "rows_to_accept", giving(set()))]),
    ("names_stay_in_their_team", "An alias", [(merging, "teams_naming", giving(None))]),
    (
        "names_stay_in_their_team",
        "add_member",
        [(handle_trust, "untrusted_handles", giving(set()))],
    ),
    ("rate_limit", "41 calls", [(admission, "count_calls", counts_and_never_refuses)]),
    ("rate_limit", "over MCP got 200", [(admission, "_bucket", counts_no_mcp)]),
    ("audit_row_for_each_call", "MCP", [(log, "append", logs_only(lambda e: e.surface != "mcp"))]),
    (
        "audit_row_for_each_call",
        "forbidden",
        [(log, "append", logs_only(lambda entry: entry.outcome == "ok"))],
    ),
    ("skill_locks", "changed a skill", [(skill_changes, "_lock_against", giving(None))]),
    (
        "skill_locks",
        "unlock_skill",
        [(permissions, "may_call", giving(True)), (rest, "may_call", giving(True))],
    ),
    ("one_time_links", "two sessions", [(sign_ins, "_end", giving(1))]),
    (
        "one_time_links",
        "a used invite",
        [
            (invite_handlers, "delete", lambda *_: lambda table: delete(table).where(false())),
            (membership, "_end_invite", giving(None)),
            (invite_handlers, "check_claim", giving(None)),
        ],
    ),
    ("one_time_approvals", "a second approval", [(proposals, "_find", always_open)]),
    ("one_time_approvals", "its worker has", [(contracts, "_check_is_planned", giving(None))]),
    ("one_time_secret_handles", "second use", [(secrets, "authorize_team", forgets_redemptions)]),
    ("orchestrator_gate", "an agent alone", [(permissions, "_is_gated", giving(False))]),
    (
        "orchestrator_identity",
        "human key",
        [(permissions, "_orchestrator_rule_allows", giving(True))],
    ),
    ("orchestrator_identity", "another tenant", [(admission, "_caller", relays_for_any_tenant)]),
]
# fmt: on


@pytest.mark.parametrize(
    ("control", "said", "changes"), BREAKS, ids=[f"{name}: {said}" for name, said, _ in BREAKS]
)
def test_a_broken_control_is_not_in_force(sqlite_site, monkeypatch, control, said, changes):
    for owner, name, breaking in changes:
        monkeypatch.setattr(owner, name, breaking(getattr(owner, name), sqlite_site))
    before = contents(sqlite_site)

    finding = finding_of(sqlite_site, control)

    assert finding.verdict == "not_in_force", finding.evidence
    assert said in finding.evidence
    assert contents(sqlite_site) | {"rate_windows": []} == before


def test_every_control_that_is_probed_is_broken_by_some_test():
    elsewhere = {"a2a_dialects", "profile_reaches_model", "rules_hold_in_hermes"}
    elsewhere |= {"dangerous_commands_need_confirmation"}

    assert set(CONTROLS) - {name for name, *_ in BREAKS} == {*elsewhere, "one_time_remote_receipts"}


def test_a_rate_limit_of_0_is_not_in_force_whatever_the_operators_own_setting(sqlite_site):
    finding = finding_of(sqlite_site, "rate_limit", sqlite_site.beside(rate_limit=0).url)

    assert finding.verdict == "not_in_force"
    assert "SYNC_RATE_LIMIT=0" in finding.evidence


def test_a_control_that_refuses_everyone_is_not_called_in_force(sqlite_site, monkeypatch):
    monkeypatch.setattr(permissions, "_is_gated", lambda _, rule: rule.gate.name == "AGENTS")

    finding = finding_of(sqlite_site, "orchestrator_gate")

    assert (finding.verdict, finding.inconclusive) == ("not_checked", True)
    assert "A lawful call by a relayed agent failed" in finding.evidence


def refusing(*versions):
    def around(application):
        async def proxy(scope, receive, send):
            is_refused = dict(scope["headers"])[b"a2a-version"].decode() in versions
            await (JSONResponse({}, 400) if is_refused else application)(scope, receive, send)

        return proxy

    return around


def remembering_keys(application):
    headers = {}

    async def proxy(scope, receive, send):
        headers.update(scope["headers"])
        await application(scope | {"headers": list(headers.items())}, receive, send)

    return proxy


@pytest.mark.parametrize(
    ("around", "verdict", "said"),
    [
        (refusing("0.3"), "not_in_force", "A2A 0.3 got 400"),
        (refusing("1.0"), "not_in_force", "A2A 1.0 got 400"),
        (remembering_keys, "not_in_force", "with no key"),
        (refusing("0.3", "1.0"), "not_checked", "A2A 1.0 got 400"),
    ],
)
def test_an_orchestrator_behind_a_faulty_proxy(sqlite_site, around, verdict, said):
    start_orchestrator(sqlite_site, around)

    finding = finding_of(sqlite_site, "a2a_dialects")

    assert finding.verdict == verdict
    assert said in finding.evidence
