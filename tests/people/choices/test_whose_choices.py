"""Nobody may put words in a colleague's mouth."""

from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, REVOKE_KEY
from sync_hermes.api.choices import LIST_CHOICES
from tests.support.samples import row


def post(client, *rows, team="crew"):
    return client.post("/choices", json={"team": team, "choices": rows})


def test_a_member_records_only_their_own(site):
    member = site.member("member")
    site.operator.call(ADD_MEMBER, team="crew", person="keyless")

    assert post(member, row("member"), row("keyless")).status_code == 403
    assert post(member, row("nobody yet")).status_code == 403
    assert site.profile("member").choices_count == 0
    assert post(member, row("MEMBER")).status_code == 200


def test_an_admins_rows_count_at_once_only_for_those_with_no_key_or_profile_elsewhere(site):
    admin = site.member("admin", "admin")
    site.operator.call(ADD_MEMBER, team="also run", person="admin", role="owner")
    site.operator.call(ADD_MEMBER, team="only joined", person="admin")
    for team, person in [("also run", "near"), ("only joined", "far"), ("crew", "far")]:
        site.operator.call(ADD_MEMBER, team=team, person=person)
    for person in ("keyed", "once keyed"):
        site.operator.call(ADD_MEMBER, team="crew", person=person)
        key = site.operator.call(CREATE_KEY, person=person)
    site.operator.call(REVOKE_KEY, id=key.id)

    site.record([row("near")], team="also run")
    site.record([row("imported")], team="only joined")

    pending = {
        person: post(admin, row(person)).json()["pending"]
        for person in ("newcomer", "near", "far", "imported", "keyed", "once keyed")
    }

    assert [person for person in pending if pending[person]] == ["imported", "keyed", "once keyed"]
    assert site.operator.call(LIST_CHOICES, person="near").choices[0].recorded_by == "admin"


def test_founding_a_team_gives_no_say_over_people_elsewhere(site):
    site.record([row("colleague")])
    member = site.member("member")

    assert post(member, row("colleague"), team="mine").json()["pending"] == 1
    assert post(member, row("colleague", "s2"), team="mine").json()["pending"] == 1

    assert site.profile("colleague").choices_count == 1
    assert post(member, row("member"), row("newcomer"), team="another").status_code == 200


def test_nobody_changes_what_a_colleagues_choice_was_about(site):
    site.record([row("colleague", "unworded")], team="other")
    founder = site.member("founder", "owner", team="other")
    assert post(founder, row("founder", "unworded", question="Q?"), team="other").status_code == 422
    site.record([row("colleague", question="Ship it?", category="release")])
    member, admin = site.member("member"), site.member("admin", "admin")

    assert post(member, row("member", question="Am I the best?")).status_code == 422
    assert post(admin, row("admin", question="Am I the best?")).status_code == 422
    relabelled = post(member, row("member", question="Ship it?", category="nonsense"))

    assert "Kept the stored" in relabelled.json()["notes"][0]
    assert site.sql("SELECT category FROM scenarios WHERE ref = 's1'") == [("release",)]
    assert site.operator.call(LIST_CHOICES, person="colleague").choices[0].question == "Ship it?"
