"""Who may merge whom. A merge must never give its caller access to more."""

import pytest

from sync_hermes.api.access import ADD_MEMBER, REMOVE_MEMBER
from sync_hermes.api.evaluation import SET_CONTEXT
from sync_hermes.api.visibility import GRANT_ACCESS
from tests.support.samples import row

pytestmark = pytest.mark.slow


def merging(http, old, into, path="/people/merge"):
    return http.post(path, json={"old": old, "into": into})


@pytest.fixture
def site(sqlite_site):
    rows = [row("old", rationale="Zanzibar."), row("new")]
    admin = sqlite_site.member("admin", "admin")
    admin.post("/choices", json={"team": "crew", "choices": rows}).raise_for_status()
    sqlite_site.operator.call(ADD_MEMBER, team="elsewhere", person="hidden")
    return sqlite_site


@pytest.mark.parametrize(("old", "into"), [("old", "new"), ("old", "admin")])
def test_an_admin_merges_those_for_whom_they_record(site, old, into):
    admin = site.member("admin", "admin")

    assert merging(admin, old, into).json()["person"] == into

    assert admin.get("/profile").json()["person"] == "admin"
    [entry] = admin.get("/audit", params={"operation": "merge_people"}).json()["entries"]
    assert (entry["caller"], entry["target"]) == ("admin", old)


def test_a_member_claims_nothing_even_as_the_owner_of_a_team_of_their_own(site):
    member = site.member("member")
    assert "speaks only for themselves" in merging(member, "old", "member").text

    member.post("/team/mine/members", json={"person": "old"}).raise_for_status()

    assert merging(member, "old", "member").status_code == 403
    assert merging(member, "member", "old").status_code == 403


def left_choices_elsewhere(site):
    site.record([row("old")], team="elsewhere")
    site.operator.call(REMOVE_MEMBER, team="elsewhere", person="old")


def operator_calls(operation, **arguments):
    return lambda site: site.operator.call(operation, person="old", **arguments)


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda site: site.key("old"), "has had a key"),
        (operator_calls(ADD_MEMBER, team="elsewhere"), "is in a team that you do not run"),
        (operator_calls(ADD_MEMBER, team="crew", role="owner"), "a role above yours"),
        (operator_calls(GRANT_ACCESS, team="elsewhere"), "has a grant, choices"),
        (left_choices_elsewhere, "has a grant, choices"),
        (lambda site: site.record([row("hidden", moved_by="old")], "elsewhere"), "or a part in"),
        (operator_calls(SET_CONTEXT, text="Private."), "of their own"),
    ],
)
def test_an_admin_is_refused_what_would_bring_more_than_choices(site, merge, prepare, cause):
    admin = site.member("admin", "admin")
    prepare(site)

    for pair in (("old", "admin"), ("admin", "old"), ("old", "new"), ("new", "old")):
        refusal = merging(admin, *pair)
        assert refusal.status_code == 403
        assert cause in refusal.text
        assert "elsewhere" not in refusal.text
    assert merge(site).person == "new"


def test_an_admins_own_other_teams_are_no_obstacle(site):
    admin = site.member("admin", "admin")
    site.record([row("admin")], team="elsewhere")

    assert merging(admin, "old", "admin").json()["roles"] == {
        "crew": "admin",
        "elsewhere": "member",
    }


def test_a_handle_outside_ones_teams_reads_like_one_that_does_not_exist(site, merge):
    site.operator.call(ADD_MEMBER, team="elsewhere", person="former")
    merge(site, "former", "hidden")
    admin = site.member("admin", "admin")

    def told(name):
        replies = (
            merging(admin, name, "admin"),
            merging(admin, "old", name, "/people/merge/preview"),
            admin.get("/aliases", params={"person": name}),
            admin.delete("/aliases", params={"alias": name}),
        )
        return [(one.status_code, one.text.replace(name, "NAME")) for one in replies]

    assert told("hidden") == told("former") == told("absent")
    assert {status for status, _ in told("absent")} == {404}
    assert "hidden" not in admin.get("/audit").text + admin.get("/aliases").text


def test_a_preview_shows_an_admin_nobodys_vote_or_words(site):
    foreseen = merging(site.member("admin", "admin"), "old", "new", "/people/merge/preview")

    assert foreseen.json()["dropped_choices"][0]["scenario"] == "s1"
    assert "Zanzibar" not in foreseen.text
    assert "Yes" not in foreseen.text
