import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS, LIST_TEAMS
from sync_hermes.core.errors import Invalid


def roles(site, team="crew"):
    return {m.person: m.role for m in site.operator.call(LIST_MEMBERS, team=team).members}


def test_add_member_creates_what_is_missing_and_ignores_letter_case(site):
    site.operator.call(ADD_MEMBER, team="Crew", person="Éditeur", role="admin")

    again = site.operator.call(ADD_MEMBER, team="CREW", person="e\u0301DITEUR")

    assert (again.team, again.person, again.role) == ("Crew", "Éditeur", "admin")
    site.operator.call(ADD_MEMBER, team="crew", person="éditeur", role="member")
    assert roles(site) == {"Éditeur": "member"}


def test_only_an_owner_makes_or_unmakes_an_owner_and_the_last_one_stays(site):
    owner, admin = site.member("owner", "owner"), site.member("admin", "admin")

    def set_role(client, person, role):
        return client.post("/team/crew/members", json={"person": person, "role": role}).status_code

    assert set_role(admin, "admin", "owner") == 403
    assert set_role(admin, "owner", "member") == 403
    assert set_role(admin, "newcomer", "owner") == 403
    assert set_role(owner, "owner", "member") == 409
    assert set_role(owner, "admin", "owner") == 200
    assert set_role(owner, "owner", "member") == 200
    assert roles(site) == {"admin": "owner", "owner": "member"}


def test_a_member_may_leave_an_admin_may_remove_and_the_last_owner_stays(site):
    owner, admin = site.member("owner", "owner"), site.member("admin", "admin")
    member, _ = site.member("member"), site.member("other")

    def remove(client, person):
        return client.delete("/team/crew/members", params={"person": person}).status_code

    assert [remove(member, "other"), remove(admin, "owner"), remove(owner, "owner")] == [
        403,
        403,
        409,
    ]
    assert [remove(member, "member"), remove(admin, "other"), remove(admin, "other")] == [
        200,
        200,
        404,
    ]
    assert member.get("/team/crew/members").status_code == 404
    assert roles(site) == {"admin": "admin", "owner": "owner"}


def test_a_person_owns_the_team_that_they_found_and_lists_only_their_own(site):
    member = site.member("member")
    site.member("other", team="elsewhere")

    member.post("/team/new one/members", json={"person": "friend"}).raise_for_status()

    assert member.get("/teams").json()["teams"] == [
        {"team": "crew", "members": 1, "role": "member", "closed": False},
        {"team": "new one", "members": 2, "role": "owner", "closed": False},
    ]
    assert site.operator.call(LIST_TEAMS).total == 3


@pytest.mark.parametrize(
    ("team", "person", "cause"),
    [("a/b", "p", "URL"), ("..", "p", "URL"), ("t", "a|b", "moved_by"), ("t", " ", "at least 1")],
)
def test_a_handle_that_could_not_be_used_is_refused(sqlite_site, team, person, cause):
    with pytest.raises(Invalid, match=cause):
        sqlite_site.operator.call(ADD_MEMBER, team=team, person=person)
