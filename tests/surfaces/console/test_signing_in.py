from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, LIST_TEAMS, REVOKE_KEY
from sync_hermes.api.sign_ins import LIST_SESSIONS, SIGN_OUT
from sync_hermes.surfaces.console.pages import PAGES
from sync_hermes.surfaces.http.addresses import Addresses
from tests.support.console import Document, Visitor, link_for
from tests.support.site import command_json

pytestmark = pytest.mark.slow


def with_ada(site):
    site.operator.call(ADD_MEMBER, team="crew", person="ada")
    return site


@pytest.fixture
def crew(site):
    return with_ada(site)


@pytest.fixture
def sqlite_crew(sqlite_site):
    return with_ada(sqlite_site)


def test_a_link_outlasts_previews_and_signs_in_once(crew):
    link = command_json("login-link", "ada", "--url", crew.url, env=crew.environment())["url"]
    preview, ada, latecomer = httpx2.get(link), Visitor(crew), Visitor(crew)
    httpx2.head(link)

    assert "<button" in preview.text
    assert "ada" not in Document(preview).text
    assert "set-cookie" not in preview.headers
    assert ada.http.post(link).headers["location"] == "/"
    assert ada.is_signed_in
    refused = latecomer.http.post(link)
    assert (refused.status_code, latecomer.is_signed_in) == (401, False)
    assert "login-link" in refused.text
    assert link.rpartition("/")[2] not in crew.dump()
    assert ada.http.cookies["sync_session"] not in crew.dump()


def test_of_many_who_use_one_link_at_once_one_signs_in(crew):
    link = link_for(crew, "ada")
    with ThreadPoolExecutor(6) as pool:
        statuses = [reply.status_code for reply in pool.map(httpx2.post, [link] * 6)]

    assert sorted(statuses) == [303] + [401] * 5


def test_links_and_sessions_expire(crew):
    ada, link = Visitor.signed_in(crew, "ada"), link_for(crew, "ada")

    crew.clock.advance(16 * 60)
    assert httpx2.post(link).status_code == 401
    assert ada.is_signed_in
    crew.clock.advance(14 * 86_400)
    late = ada.http.post("/profile/settings", data={"_action": "context", "text": "My words."})
    assert (late.status_code, "My words." in late.text) == (401, True)
    assert not ada.is_signed_in


def test_a_human_key_signs_in_and_its_revocation_ends_all_that_stems_from_it(crew):
    key = crew.operator.call(CREATE_KEY, person="ada", human=True)
    laptop, phone, other = Visitor(crew), Visitor(crew), Visitor.signed_in(crew, "ada")
    laptop.http.post("/sign-in", data={"key": f" {key.key}\n"})
    shown = laptop.send("/profile/settings", "link").text
    phone.http.post(next(word for word in shown.split(crew.url) if "sync_link" in word)[:67])
    unused = crew.http(key.key).post("/login-links", json={"url": crew.url}).json()["url"]
    assert (laptop.is_signed_in, phone.is_signed_in) == (True, True)

    crew.operator.call(REVOKE_KEY, id=key.id)

    assert (laptop.is_signed_in, phone.is_signed_in, other.is_signed_in) == (False, False, True)
    assert httpx2.post(unused).status_code == 401


def test_each_credential_is_taken_in_its_own_place_only(sqlite_crew):
    site = sqlite_crew
    agent, human = site.key("ada"), site.key("ada", human=True)
    link = link_for(site, "ada").rpartition("/")[2]
    session = Visitor.signed_in(site, "ada").http.cookies["sync_session"]

    def status(method, path, **options):
        return httpx2.request(method, site.url + path, **options).status_code

    refused = httpx2.post(f"{site.url}/sign-in", data={"key": agent})
    assert (refused.status_code, agent in refused.text) == (403, False)
    assert "an agent never signs in" in refused.text
    for secret in (link, session):
        assert site.http(secret).get("/profile").status_code == 401
        assert status("POST", "/sign-in", data={"key": secret}) == 401
    for secret in (agent, human, link):
        assert status("GET", "/profile", headers={"Cookie": f"sync_session={secret}"}) == 303
    for secret in (agent, human, session):
        assert status("POST", f"/sign-in/{secret}") == 401
    in_cookie = {"Cookie": f"sync_session={session}"}
    assert status("GET", "/api/agent/v1/profile", headers=in_cookie) == 401


def test_signing_out_holds_against_a_copied_cookie(crew):
    ada, elsewhere, copy = *(Visitor.signed_in(crew, "ada") for _ in range(2)), Visitor(crew)
    copy.http.cookies.update(ada.http.cookies)
    link = link_for(crew, "ada")

    assert ada.http.post("/sign-out").status_code == 403
    assert crew.audit(operation="sign_out")[0].outcome == "forbidden"
    assert ada.http.post("/sign-out", data={"_token": ada.token}).status_code == 303
    assert (ada.is_signed_in, copy.is_signed_in, elsewhere.is_signed_in) == (False, False, True)

    assert command_json("sign-out", "ada", env=crew.environment())["ended"] == 2
    assert not elsewhere.is_signed_in
    assert httpx2.post(link).status_code == 401


def test_nobody_ends_anothers_session(sqlite_crew):
    ada = Visitor.signed_in(sqlite_crew, "ada")
    [session] = sqlite_crew.operator.call(LIST_SESSIONS, person="ada").sessions

    Visitor.signed_in(sqlite_crew, "bo", "owner", "crew").send(
        "/profile/settings", "end", 409, id=session.id
    )
    sqlite_crew.as_holder_of(sqlite_crew.key("bo", human=True)).call(SIGN_OUT, id=session.id)

    assert ada.is_signed_in


def test_one_session_too_many_ends_the_oldest(sqlite_crew):
    oldest, second = (Visitor.signed_in(sqlite_crew, "ada") for _ in range(2))
    for _ in range(19):
        sqlite_crew.http().post(link_for(sqlite_crew, "ada"))

    assert (oldest.is_signed_in, second.is_signed_in) == (False, True)


def test_whoever_has_signed_in_speaks_for_themselves(sqlite_crew):
    site, admin = sqlite_crew, sqlite_crew.member("bo", "admin")
    choices = {"team": "crew", "choices": [{"person": "ada", "question": "Go?", "choice": "Yes"}]}
    link = link_for(site, "ada")
    assert admin.post("/choices", json=choices).json()["added"] == 1

    httpx2.post(link)
    site.operator.call(SIGN_OUT, person="ada")

    assert admin.post("/choices", json=choices).json()["pending"] == 1


@pytest.mark.parametrize("public_url", [None, "https://sync.example.com"])
def test_the_cookie_is_out_of_scripts_reach_and_secure_under_https(sqlite_crew, public_url):
    url = sqlite_crew.serve(Addresses(public_url=public_url))
    reply = httpx2.post(link_for(sqlite_crew, "ada").replace(sqlite_crew.url, url))

    flags = reply.headers["set-cookie"].lower().split("; ")
    assert {"httponly", "samesite=lax"} <= set(flags)
    assert ("secure" in flags) == bool(public_url)
    assert f"--url {public_url or url}" in httpx2.get(f"{url}/docs/agent-skill").text


def test_every_page_needs_a_session_and_every_form_its_token(sqlite_crew):
    stranger, ada = Visitor(sqlite_crew), Visitor.signed_in(sqlite_crew, "ada", "owner", "crew")
    anothers = Visitor.signed_in(sqlite_crew, "ada").token
    for page in PAGES:
        path = page.path.format(team="crew", id="1", name="email", capture="1")
        assert stranger.http.get(path).headers["location"].startswith("/sign-in?next=")
        for name, action in page.actions.items():
            assert stranger.http.post(path, data={"_action": name}).status_code == 401
            ada.http.post(path, data={"_action": name, "_token": anothers})
            [latest] = sqlite_crew.audit(operation=action.operation.name, limit=1)
            assert (latest.surface, latest.outcome) == ("console", "forbidden"), (path, name)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_a_form_from_another_origin_does_nothing(sqlite_crew, headers):
    ada, link = Visitor.signed_in(sqlite_crew, "ada"), link_for(sqlite_crew, "ada")
    form = {"_token": ada.token, "_action": "found", "team": "theirs", "person": "ada"}
    key = {"key": sqlite_crew.key("ada", human=True)}

    assert ada.http.post("/teams", data=form, headers=headers).status_code == 403
    assert sqlite_crew.operator.call(LIST_TEAMS).total == 1
    assert ada.http.post("/sign-in", data=key, headers=headers).status_code == 403
    assert ada.http.post(link, headers=headers).status_code == 403
    assert ada.http.post(link, headers={"Origin": sqlite_crew.url}).status_code == 303


def test_signing_in_leads_back_to_the_page_and_never_off_the_site(sqlite_crew):
    http, key = Visitor(sqlite_crew).http, {"key": sqlite_crew.key("ada", human=True)}

    form = http.get("/tasks?state=open").headers["location"]
    assert http.post(form, data=key).headers["location"] == "/tasks?state=open"
    for away in ("//example.com", "https://example.com", "/\\example.com", "/\t/example.com"):
        assert http.post("/sign-in", params={"next": away}, data=key).headers["location"] == "/"
