import re

import httpx2

from sync_hermes.api.access import LIST_KEYS
from sync_hermes.api.invites import CREATE_INVITE
from tests.support.console import Document, Visitor

MEMBERS, SETTINGS = "/teams/crew/members", "/profile/settings"


def test_an_admin_invites_sees_the_link_once_and_withdraws_it(sqlite_site):
    ada = Visitor.signed_in(sqlite_site, "ada", "admin", "crew")

    shown = ada.send(MEMBERS, "invite", person="<b>bo</b>", role="admin", days="1")
    [link] = re.findall(r"http://\S+/join/\w+", shown.html)

    listed = ada.open(MEMBERS)
    assert "<b>bo</b> admin" in listed.text
    assert link not in listed.html
    assert "send it on unused" in ada.open(link).text
    assert "invites <b>bo</b> to crew" in Visitor(sqlite_site).open(link).text
    member = Visitor.signed_in(sqlite_site, "cy", team="crew")
    assert "invite" not in member.open(MEMBERS).values("_action")
    assert "add-member" in ada.send(MEMBERS, "invite", 409, person="cy").text
    assert "Open invites" not in ada.send(MEMBERS, "uninvite", person="<b>bo</b>").text
    assert "withdrawn" in Visitor(sqlite_site).open(link, 401).text


def test_a_browser_joins_after_previews_and_is_led_to_a_lasting_way_in(sqlite_site):
    site, bo = sqlite_site, Visitor(sqlite_site)
    link = site.operator.call(CREATE_INVITE, team="crew", person="bo", url=site.url).url
    preview = httpx2.get(link)
    assert httpx2.head(link).status_code == 200
    assert f"sync-hermes join {link}" in preview.text
    assert "set-cookie" not in preview.headers
    assert bo.http.post(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403

    first = Document(bo.http.post(link, follow_redirects=True))

    assert "Keep a way in" in first.text
    assert "bo" in bo.open(MEMBERS).text
    assert site.operator.call(LIST_KEYS, person="bo").total == 0
    made = bo.send(SETTINGS, "key", kind="human")
    assert "password manager" in made.text
    assert "Keep a way in" not in made.text
    site.clock.advance(15 * 86_400)
    assert not bo.is_signed_in
    bo.http.post("/sign-in", data={"key": re.findall(r"sync_human_\w+", made.html)[0]})
    assert bo.is_signed_in
