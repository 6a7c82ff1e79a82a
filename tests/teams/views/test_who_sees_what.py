from datetime import timedelta

from sync_hermes.api.access import REMOVE_MEMBER
from sync_hermes.api.visibility import SET_NAMING
from sync_hermes.teams.views import store
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import call_tool
from tests.support.voting import habits, two_camps


def statuses(replies):
    return {reply.status_code for reply in replies.values()}


def talkative(rows):
    said = [f"{text[:-1]} in Zanzibar." for text in THRIFTY]
    return [row | {"rationale": said[n % 12], "moved_by": "p1"} for n, row in enumerate(rows)]


def test_a_grant_opens_the_views_until_it_expires_or_is_revoked(site, all_views):
    site.record(habits(3, 6))
    admin, guest = site.member("admin", "admin"), site.member("guest", team="elsewhere")
    assert statuses(all_views(guest)) == {404}

    hour = (site.clock() + timedelta(hours=1)).isoformat()
    admin.post("/team/crew/grants", json={"person": "guest", "expires_at": hour})
    assert statuses(all_views(guest)) == {200}
    assert [team["team"] for team in guest.get("/teams").json()["teams"]] == ["crew", "elsewhere"]

    site.clock.advance(3_600)
    assert statuses(all_views(guest)) == {404}
    assert admin.get("/team/crew/grants").json()["grants"] == []

    admin.post("/team/crew/grants", json={"person": "guest"})
    admin.delete("/team/crew/grants", params={"person": "guest"})
    assert statuses(all_views(guest)) == {404}


def test_removal_holds_on_the_next_call_even_for_one_who_once_had_a_grant(site, all_views):
    site.record(habits(3, 6))
    admin = site.member("admin", "admin")
    admin.post("/team/crew/grants", json={"person": "guest"})
    guest = site.member("guest")
    assert admin.post("/team/crew/grants", json={"person": "guest"}).status_code == 409

    admin.delete("/team/crew/members", params={"person": "guest"})

    assert statuses(all_views(guest)) == {404}


def test_an_owner_closes_the_views_to_agents(site, all_views):
    site.record(habits(3, 6))
    owner, agent = site.member("owner", "owner"), site.http(site.key("p0"))

    owner.post("/team/crew/view-access", json={"closed": True})

    assert (statuses(all_views(agent)), statuses(all_views(owner))) == ({403}, {200})
    assert owner.get("/teams").json()["teams"][0]["closed"] is True
    refused = call_tool(site.url, site.key("p0"), "sync_get_fault_lines", {"team": "crew"})
    assert "orchestrator" in refused.content[0].text
    owner.post("/team/crew/view-access", json={"closed": False})
    assert owner.get("/teams").json()["teams"][0]["closed"] is False
    assert statuses(all_views(agent)) == {200}


def test_no_view_holds_anyones_words(site, all_views):
    site.record(talkative(two_camps(8, 12)))

    replies = all_views(site.member("owner", "owner"))

    assert statuses(replies) == {200}
    assert all("Zanzibar" not in reply.text for reply in replies.values())
    assert all(reply.json()["summary"].count(". ") <= 2 for reply in replies.values())


def test_what_a_person_does_in_another_team_does_not_show(sqlite_site, all_views):
    sqlite_site.record(talkative(habits(4, 8)))
    agent = sqlite_site.http(sqlite_site.key("p0"))
    before = {name: reply.json() for name, reply in all_views(agent).items()}

    elsewhere = rows_of("p1", CAUTIOUS, moved_by="p2") + rows_of(
        "p2", CAUTIOUS, decided_at="2031-01-01"
    )
    sqlite_site.record(elsewhere, team="elsewhere")
    sqlite_site.sql("DELETE FROM team_views")

    assert {name: reply.json() for name, reply in all_views(agent).items()} == before


def test_one_who_opts_out_or_leaves_is_counted_and_not_named(site, all_views):
    site.record(talkative(two_camps(6, 12)))
    agent, shy = site.http(site.key("p0")), site.http(site.key("p1", human=True))
    before = all_views(agent)
    assert {name for name, reply in before.items() if "p1" in reply.text} >= {"alignment", "voice"}

    assert shy.get("/naming").json() == {"person": "p1", "named": True}
    shy.post("/naming", json={"named": False})
    assert shy.get("/naming").json() == {"person": "p1", "named": False}
    assert not any("p1" in reply.text for reply in all_views(agent).values())
    site.operator.call(REMOVE_MEMBER, team="crew", person="p2")
    after = all_views(agent)

    assert not any("p2" in reply.text for reply in after.values())
    assert after["fault-lines"].json() == before["fault-lines"].json()
    assert shy.get("/team/crew/alignment").json()["most_like_you"][0]["people"][0] == "p1"
    shy.post("/naming", json={"named": True})
    assert "p1" in all_views(agent)["voice"].text


def test_a_view_computed_while_someone_opts_out_is_not_kept(site, view, monkeypatch):
    site.record(habits(3, 6))
    compute = store.alignment_of

    def meanwhile(scope):
        monkeypatch.undo()
        site.operator.call(SET_NAMING, person="p1", named=False)
        return compute(scope)

    monkeypatch.setattr(store, "alignment_of", meanwhile)
    view(site, "alignment")

    assert "p1" not in view(site, "alignment").model_dump_json()


def test_a_team_without_choices_has_views_that_say_so(site, all_views):
    replies = all_views(site.member("owner", "owner"))

    assert statuses(replies) == {200}
    assert {reply.json()["people"] for reply in replies.values()} == {0}


def test_an_admin_sees_an_outsiders_attempt_and_the_outsider_learns_nothing(site):
    admin, outsider = site.member("admin", "admin"), site.member("outsider", team="elsewhere")
    outsider.get("/team/crew/voice")

    seen, own = (
        client.get("/audit", params={"outcome": "not_found"}).json()["entries"]
        for client in (admin, outsider)
    )

    assert [(entry["caller"], entry["target"]) for entry in seen] == [("outsider", "crew")]
    assert "crew" not in str(own)


def test_admins_read_their_teams_queries_and_each_person_their_own(site):
    site.record(habits(3, 6))
    admin, asker, other = site.member("admin", "admin"), site.member("p0"), site.member("p1")
    asker.get("/team/crew/relevant-voices", params={"question": "Zanzibar?"})

    def seen_by(client):
        asked = {"team": "crew", "operation": "find_relevant_voices"}
        return [
            (e["caller"], e["target"]) for e in client.get("/audit", params=asked).json()["entries"]
        ]

    assert (seen_by(admin), seen_by(asker), seen_by(other)) == (
        [("p0", "crew")],
        [("p0", "crew")],
        [],
    )
