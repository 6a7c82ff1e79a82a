"""Making and accepting invites, and whose handle one may claim."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sync_hermes.access import invite_handlers
from sync_hermes.access.dispatch.admission import FAILED_SIGN_INS_A_MINUTE, Credentials
from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.access.keys import CredentialKind
from sync_hermes.api.access import (
    ADD_MEMBER,
    CREATE_KEY,
    LIST_KEYS,
    LIST_MEMBERS,
    LIST_TEAMS,
    REMOVE_MEMBER,
    REVOKE_KEY,
)
from sync_hermes.api.evaluation import SET_CONTEXT
from sync_hermes.api.invites import CREATE_INVITE, LIST_INVITES
from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.pending_choices import LIST_PENDING_CHOICES
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.api.sign_ins import SIGN_OUT
from sync_hermes.api.skills import PUT_SKILL
from sync_hermes.api.visibility import GRANT_ACCESS
from sync_hermes.core.errors import Conflict, Forbidden
from tests.access.dispatch.matrix.surfaces import send
from tests.support.console import Visitor, link_for
from tests.support.samples import row

pytestmark = pytest.mark.slow

URL = "https://sync.example.com"
DAY = 86_400


def invite(admin, person="bo", team="crew", **arguments):
    return admin.post(f"/team/{team}/invites", json={"person": person, "url": URL, **arguments})


def token_of(reply):
    return reply.raise_for_status().json()["url"].removeprefix(f"{URL}/join/")


def accept(http, token):
    bearer = {"Authorization": f"Bearer {token}"}
    return http.post("/invite/accept", json={"url": URL}, headers=bearer)


def roles(site, team="crew"):
    return {one.person: one.role for one in site.operator.call(LIST_MEMBERS, team=team).members}


def test_an_invite_enrols_its_person_once_and_is_audited_without_its_secrets(site):
    made = invite(site.member("ada", "admin"), role="admin")
    token = token_of(made)
    assert site.http(token).get("/invite").json()["invited_by"] == "ada"
    assert roles(site) == {"ada": "admin"}
    assert token not in site.dump()

    joined = accept(site.http(), token).json()

    assert roles(site) == {"ada": "admin", "bo": "admin"}
    assert site.http(joined["key"]).get("/me").json()["kind"] == "agent"
    assert [key.kind for key in site.operator.call(LIST_KEYS, person="bo").keys] == ["agent"]
    assert accept(site.http(), token).status_code == 401
    [entry] = site.audit(operation="accept_invite", outcome="ok")
    assert (entry.caller, entry.caller_kind, entry.team) == ("bo", "invitee", "crew")
    assert entry.key_id == made.json()["id"] == site.audit(operation="create_invite")[0].object
    link = httpx2.URL(joined["console_url"]).path.rpartition("/")[2]
    assert not any(secret in site.dump() for secret in (token, link, joined["key"]))


def test_of_many_who_accept_at_once_one_wins(site):
    token = token_of(invite(site.member("ada", "admin")))
    invitee, link = site.http(token), f"{site.url}/join/{token}"
    ways = [lambda: invitee.post("/invite/accept", json={"url": URL}), lambda: invitee.post(link)]

    with ThreadPoolExecutor(6) as pool:
        statuses = sorted(pool.map(lambda way: way().status_code, ways * 3))

    assert statuses in ([200] + [401] * 5, [303] + [401] * 5)


def test_an_invite_opens_no_other_route_tool_page_or_operation(sqlite_site):
    site = sqlite_site
    token = token_of(invite(site.member("ada", "owner"), role="owner"))
    invitee, own = site.http(token), {"get_invite", "accept_invite", "sign_in_by_invite"}
    [caller] = site.service.dispatcher.admit(
        [Credentials(token, "", "any", "test", form=CredentialKind.INVITE)]
    )

    for operation in (one for one in OPERATIONS if one.name not in own):
        site.clock.advance(2)  # So that the rate limit refuses nothing.
        with pytest.raises(Forbidden):
            site.service.dispatcher.run(caller, Request(operation, {}))
        if route := operation.route:
            arguments = dict.fromkeys(route.path_arguments, "crew")
            assert send(invitee, route, arguments).status_code == 401, operation.name
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert invitee.post(site.url + MCP_PATH, json=listing).status_code == 401
    assert invitee.post(f"{site.url}/sign-in/{token}").status_code == 401
    assert invitee.post(f"{site.url}/sign-in", data={"key": token}).status_code == 401
    in_cookie = {"Cookie": f"sync_session={token}"}
    assert invitee.get(f"{site.url}/profile", headers=in_cookie).status_code == 303
    assert invitee.post(f"{site.url}/join/{site.key('ada', human=True)}").status_code == 401
    assert accept(site.http(), token).status_code == 200


def test_wrong_links_are_throttled_and_a_right_one_is_not(sqlite_site):
    site = sqlite_site
    token = token_of(invite(site.member("ada", "admin")))
    wrong = site.http("sync_invite_" + "0" * 48)
    site.clock.stop()

    statuses = [wrong.get("/invite").status_code for _ in range(FAILED_SIGN_INS_A_MINUTE + 1)]

    assert statuses == [401] * FAILED_SIGN_INS_A_MINUTE + [429]
    assert wrong.get(f"{site.url}/join/mistyped").status_code == 429
    assert accept(site.http(), token).status_code == 200


def test_what_ends_an_invite(site):
    call, stranger = site.operator.call, site.http()
    call(ADD_MEMBER, team="crew", person="removed")
    ada, demoted, gone = (site.member(name, "admin") for name in ("ada", "demoted", "gone"))
    was_owner = site.member("was-owner", "owner")
    call(ADD_MEMBER, team="crew", person="heir", role="owner")
    key = call(CREATE_KEY, person="ada", human=True)
    ended = {
        "expired": invite(ada, "expired", days=1),
        "withdrawn": invite(ada, "withdrawn"),
        "replaced": invite(ada, "replaced"),
        "removed": invite(ada, "removed"),
        "by a revoked key": invite(site.http(key.key), "a"),
        "by a member": invite(demoted, "b"),
        "by an outsider": invite(gone, "c"),
        "an owner's, by an admin": invite(was_owner, "d", role="owner"),
    }

    site.clock.advance(DAY + 1)
    ada.delete("/team/crew/invites", params={"person": "WITHDRAWN"}).raise_for_status()
    again = token_of(invite(ada, "Replaced"))
    call(REVOKE_KEY, id=key.id)
    call(ADD_MEMBER, team="crew", person="demoted", role="member")
    call(ADD_MEMBER, team="crew", person="was-owner", role="admin")
    for person in ("gone", "removed"):
        call(REMOVE_MEMBER, team="crew", person=person)

    assert [one.person for one in call(LIST_INVITES, team="crew").invites] == ["replaced"]
    for why, reply in ended.items():
        assert accept(stranger, token_of(reply)).status_code == 401, why
    assert accept(stranger, again).status_code == 200


def test_an_invite_gives_no_role_above_its_inviters_and_lowers_none(sqlite_site):
    site = sqlite_site
    admin, owner = site.member("ada", "admin"), site.member("olga", "owner")
    site.operator.call(ADD_MEMBER, team="crew", person="keyless", role="admin")

    assert invite(admin, role="owner").status_code == 403
    heir = token_of(invite(owner, role="owner"))
    assert invite(admin).status_code == 403
    assert admin.delete("/team/crew/invites", params={"person": "bo"}).status_code == 403
    assert accept(site.http(), heir).json()["role"] == "owner"
    assert accept(site.http(), token_of(invite(admin, "keyless"))).json()["role"] == "admin"
    assert (roles(site)["bo"], roles(site)["keyless"]) == ("owner", "admin")


def test_an_invite_founds_a_team_and_a_refused_one_creates_nothing(sqlite_site, monkeypatch):
    site, ada = sqlite_site, sqlite_site.member("ada")
    monkeypatch.setattr(invite_handlers, "MOST_OPEN", 1)

    for bad in ({"days": 31}, {"days": 0}, {"url": "sync.example.com"}, {"person": "a|b"}):
        assert invite(ada, team="typo", **bad).status_code == 422
    assert invite(ada, "ada", team="typo").status_code == 409
    assert invite(ada, team="new").json()["is_new_team"]
    assert "1 open invites" in invite(ada, "cy", team="new").json()["detail"]
    assert invite(ada, team="new").status_code == 200

    assert [team.team for team in site.operator.call(LIST_TEAMS).teams] == ["crew", "new"]
    assert roles(site, "new") == {"ada": "owner"}


def test_a_handle_is_claimed_with_the_choices_that_its_inviter_uploaded(site):
    ada = site.member("ada", "admin")
    site.operator.call(ADD_MEMBER, team="other", person="ada", role="admin")
    for team in ("crew", "other"):
        ada.post("/choices", json={"team": team, "choices": [row("Bo")]}).raise_for_status()
    site.operator.call(ADD_MEMBER, team="third", person="someone")
    site.operator.call(GRANT_ACCESS, team="third", person="bo", expires_at="2100-01-01")
    link_for(site, "bo")
    site.clock.advance(100 * 366 * DAY)  # The grant and the link have ended.

    made = invite(ada, "BO")
    joined = accept(site.http(), token_of(made)).json()

    assert (made.json()["is_new_person"], joined["person"]) == (False, "Bo")
    assert site.operator.call(LIST_PENDING_CHOICES, person="bo").total == 2


def _had_a_key(site, person):
    site.operator.call(REVOKE_KEY, id=site.operator.call(CREATE_KEY, person=person).id)


def _signed_in(site, person):
    Visitor.signed_in(site, person)
    site.operator.call(SIGN_OUT, person=person)


def _left_choices(site, person):
    site.record([row(person)], team="other")
    site.operator.call(REMOVE_MEMBER, team="other", person=person)


def _by_the_operator(operation, **arguments):
    return lambda site, person: site.operator.call(operation, person=person, **arguments)


SIGNS_IN = {"had a key": _had_a_key, "signed in": _signed_in}
OUT_OF_REACH = {
    "member elsewhere": _by_the_operator(ADD_MEMBER, team="other"),
    "grantee elsewhere": _by_the_operator(GRANT_ACCESS, team="other"),
    "invited elsewhere": _by_the_operator(CREATE_INVITE, team="other", url=URL),
    "choices elsewhere": _left_choices,
    "owner": _by_the_operator(ADD_MEMBER, team="crew", role="owner"),
    "context": _by_the_operator(SET_CONTEXT, text="Likes tea."),
    "skill": _by_the_operator(PUT_SKILL, name="email", files={"SKILL.md": "Be brief."}),
    "login link": link_for,
}


def test_a_claim_is_refused_when_it_is_made_and_again_when_it_is_accepted(site):
    ada, stranger = site.member("ada", "admin"), site.http()
    site.operator.call(ADD_MEMBER, team="other", person="ada")  # She is in it, and does not run it.

    for person, make_independent in (SIGNS_IN | OUT_OF_REACH).items():
        early, status = token_of(invite(ada, person)), 409 if person in SIGNS_IN else 403
        make_independent(site, person)
        keys = site.operator.call(LIST_KEYS, person=person).total

        assert invite(ada, person).status_code == status, person
        assert invite(ada, person, team="her-own").status_code == status, person
        refused = 401 if person == "owner" else status  # A new role ends the invite itself.
        assert accept(stranger, early).status_code == refused, person
        assert ada.post(f"{site.url}/join/{early}").status_code == refused, person
        assert site.operator.call(LIST_KEYS, person=person).total == keys

    for person in SIGNS_IN:
        with pytest.raises(Conflict, match="login-link"):
            site.operator.call(CREATE_INVITE, team="crew", person=person, url=URL)
    for person in OUT_OF_REACH:
        link = site.operator.call(CREATE_INVITE, team="crew", person=person, url=URL).url
        assert accept(stranger, link.rpartition("/")[2]).status_code == 200, person
