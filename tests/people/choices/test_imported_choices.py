"""An admin neither reads nor changes what someone else recorded for a person with no key."""

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.api.principles import ADD_PRINCIPLE
from tests.support.samples import row

MARK = "Zanzibar"
URL = "https://sync.example.com"
HER_VOTE = row("dana", question="Ship?", rationale=MARK, decided_at="2025-01-02")
IMPORTED = [HER_VOTE, row("bo"), row("bo", "s2")]


def upload(http, rows, path="/choices", **more):
    return http.post(path, json={"team": "crew", "choices": rows, **more})


def choices(site, person="dana"):
    return site.operator.call(LIST_CHOICES, person=person).choices


def invite(http, person="dana"):
    return http.post("/team/crew/invites", json={"person": person, "url": URL})


def accept(site, link):
    return site.http(link.rpartition("/")[2]).post("/invite/accept", json={"url": URL})


@pytest.fixture(params=["the operator", "another admin"])
def admin(request, site):
    """An owner of the team, who did not record `IMPORTED`."""
    if request.param == "the operator":
        site.record(IMPORTED)
    else:
        upload(site.member("uploader", "admin"), IMPORTED).raise_for_status()
    return site.member("admin", "owner")


def test_no_guess_tells_whether_or_how_she_voted_and_none_replaces_her_vote(site, admin):
    before = choices(site)
    guesses = [
        row("dana", scenario, choice, rationale=MARK, decided_at=day)
        for scenario in ("s1", "s2")
        for choice in ("Yes", "No")
        for day in ("2025-01-01", "2025-01-02", "2025-01-03")
    ]

    told = [
        upload(admin, [guess], path).raise_for_status().json()
        for path in ("/choices/preview", "/choices")
        for guess in guesses
    ]

    assert all(one == told[0] for one in told)
    assert (told[0]["pending"], choices(site)) == (1, before)
    waiting = site.member("dana").get("/pending-choices").json()["choices"]
    assert ("s1", "No", "admin") in {
        (w["scenario"], w["choice"], w["recorded_by"]) for w in waiting
    }


def test_her_question_is_not_reworded(site, admin):
    rows = [row(person, question="Resign?") for person in ("dana", "bo")]

    assert upload(admin, rows, reword=True).status_code == 422
    assert choices(site)[0].question == "Ship?"


def test_new_scenarios_new_people_and_an_admins_own_corrections_count_at_once(site, admin):
    recorded = upload(admin, [row("dana", "new"), row("newcomer")]).json()
    corrected = upload(admin, [row("dana", "new", "No"), row("newcomer", choice="No")]).json()

    assert (recorded["added"], corrected["updated"]) == (2, 2)


def test_no_guess_tells_a_vote_that_was_deleted_and_recorded_again(sqlite_site):
    site = sqlite_site
    site.record(IMPORTED)
    site.operator.call(DELETE_CHOICE, id=choices(site)[0].id)
    site.record([row("dana", choice="No")], even_if_deleted=True)
    admin = site.member("admin", "admin")

    yes, no = (upload(admin, [row("dana", choice=c)], "/choices/preview") for c in ("Yes", "No"))

    assert yes.json() == no.json()


def test_no_merge_moves_her_choices_or_replaces_them(site, admin):
    before = choices(site)
    upload(admin, [row("made-up", choice="No")]).raise_for_status()

    for old, into in (("dana", "admin"), ("dana", "made-up"), ("made-up", "dana")):
        for path in ("/people/merge/preview", "/people/merge"):
            refusal = admin.post(path, json={"old": old, "into": into})
            assert (refusal.status_code, "someone else recorded" in refusal.text) == (403, True)

    assert (choices(site), MARK in admin.get("/export").text) == (before, False)


def test_no_merge_gives_a_principle_that_the_operator_stated(sqlite_site):
    admin = sqlite_site.member("admin", "admin")
    upload(admin, [row("dana")]).raise_for_status()
    sqlite_site.operator.call(ADD_PRINCIPLE, person="dana", text=f"Never flies to {MARK}.")

    assert admin.post("/people/merge", json={"old": "dana", "into": "admin"}).status_code == 403


def test_the_operators_invite_claims_them_and_the_admins_does_not(site, admin):
    upload(admin, [row("dana", "new")]).raise_for_status()

    refusal = invite(admin)
    link = site.operator.call(CREATE_INVITE, team="crew", person="dana", url=URL).url

    assert (refusal.status_code, "team invite" in refusal.text) == (403, True)
    assert accept(site, link).json()["person"] == "dana"
    assert MARK in site.member("dana").get("/export").text


def test_an_invite_that_was_made_before_the_import_claims_nothing(sqlite_site):
    site, admin = sqlite_site, sqlite_site.member("admin", "admin")
    link = invite(admin).json()["url"]

    site.record(IMPORTED)

    assert accept(site, link).status_code == 403


def test_an_admin_invites_those_whose_choices_they_uploaded(sqlite_site):
    site, admin = sqlite_site, sqlite_site.member("admin", "admin")
    upload(admin, IMPORTED).raise_for_status()

    assert accept(site, invite(admin).json()["url"]).json()["person"] == "dana"
