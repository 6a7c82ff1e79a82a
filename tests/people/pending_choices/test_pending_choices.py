"""What someone else recorded under your name counts as yours once you accept it."""

import json

import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.personal_data import ERASE_PERSON
from sync_hermes.api.profiles import WITHDRAW_QUOTE
from tests.support.console import Visitor
from tests.support.samples import THRIFTY, row, rows_of
from tests.support.site import command, command_json

MARK = "Zanzibar"
URL = "https://sync.example.com"


def sheet(person):
    return rows_of(person, [f"{reason} {MARK}." for reason in THRIFTY[:4]])


def upload(http, rows, team="crew", path="/choices", **more):
    return http.post(path, json={"team": team, "choices": rows, **more}).raise_for_status().json()


def pending(http):
    return http.get("/pending-choices").raise_for_status().json()["choices"]


def settle(http, shown, verb="accept"):
    return http.post(f"/pending-choices/{verb}", json={"ids": [one["id"] for one in shown]})


def counted(site, person):
    return site.operator.call(LIST_CHOICES, person=person).choices


def all_that_an_agent_is_given(agent):
    replies = [
        agent.get("/profile", params={"situation": "Go ahead with plan s1?"}),
        *map(agent.get, ("/choices", "/recent-decisions", "/principles", "/waiting")),
        agent.post("/readings", json={}),
    ]
    return " ".join(reply.raise_for_status().text for reply in replies)


def test_a_newcomers_agent_gets_no_word_that_a_member_recorded_until_they_accept_it(site):
    upload(site.member("mallory"), sheet("dana"), "mine")
    site.record([row("dana", "real")])
    agent, dana = site.member("dana", human=False), site.member("dana")

    assert MARK not in all_that_an_agent_is_given(agent)
    assert site.profile("dana").choices_count == 1
    assert agent.get("/pending-choices").status_code == 403
    [item] = agent.get("/waiting").json()["items"]
    assert (item["kind"], item["team"], "4 choices" in item["text"]) == ("choices", "mine", True)

    assert settle(dana, pending(dana)).json() == {"choices": 4, "still_pending": 0}

    found = site.profile("dana", situation="Go ahead with plan s1?")
    assert (found.choices_count, MARK in found.precedents[0].rationale) == (5, True)
    assert {one.recorded_by for one in counted(site, "dana")} == {"mallory", None}
    site.key("dana")
    assert (len(counted(site, "dana")), agent.get("/waiting").json()["total"]) == (5, 0)


@pytest.mark.parametrize("way", ["key", "login link", "join", "invite page"])
def test_each_way_in_makes_them_pending_also_after_their_recorder_is_erased(sqlite_site, way):
    site, lead = sqlite_site, sqlite_site.member("lead", "admin")
    upload(lead, sheet("dana"))
    lead.post("/erase", json={"confirm": "lead"}).raise_for_status()
    link = site.operator.call(CREATE_INVITE, team="crew", person="dana", url=site.url).url
    assert [one.recorded_by for one in counted(site, "dana")] == ["(erased)"] * 4

    {
        "key": lambda: site.key("dana"),
        "login link": lambda: Visitor.signed_in(site, "dana"),
        "join": lambda: site.http(link.rpartition("/")[2]).post(
            "/invite/accept", json={"url": URL}
        ),
        "invite page": lambda: site.http().post(link),
    }[way]()

    assert counted(site, "dana") == []
    assert MARK not in site.dump(but=["pending_choices"])
    assert command_json("choice", "pending", "dana")["total"] == 4


def test_a_leads_upload_gives_the_team_that_the_operators_would_once_all_have_accepted(site):
    rows = [one for who in ("lead", "bo", "cy", "di", "ed") for one in sheet(who)]
    lead, bo = site.member("lead", "admin"), site.member("bo")
    imported = site.beside(tenant="imported")
    imported.record(rows)

    recorded = upload(lead, rows)

    assert (recorded["choices"], recorded["added"], recorded["pending"]) == (20, 16, 4)
    assert (len(counted(site, "cy")), counted(site, "bo")) == (4, [])
    cy = site.member("cy")
    for person in (bo, cy):
        settle(person, pending(person)).raise_for_status()
    for who in ("bo", "cy", "di"):
        assert site.profile(who).signals == imported.profile(who).signals
    assert upload(lead, rows)["added"] == 0
    assert pending(bo) == pending(cy) == []


def test_a_team_whose_people_never_sign_in_has_its_views(sqlite_site):
    site = sqlite_site
    rows = [
        row(who, f"s{number}", "Yes" if number % len(who) else "No")
        for who in ("bo", "cy", "dina", "eddie", "flo")
        for number in range(12)
    ]
    upload(site.member("mallory"), [row("bo")], "mine")
    lead = site.member("lead", team="elsewhere")

    assert upload(lead, rows, "sheet")["added"] == 60

    imported = site.beside(tenant="imported")
    imported.record(rows, "sheet")
    views = [
        http.get("/team/sheet/alignment").raise_for_status().json()
        for http in (lead, imported.member("lead", "owner", "sheet"))
    ]
    # The lead recorded every vote, so sees current figures. The other sees an edition.
    assert views[1].pop("summary").startswith(views[0].pop("summary").removesuffix("."))
    assert (views[0].pop("as_of"), bool(views[1].pop("as_of"))) == (None, True)
    assert views[0] == views[1]
    assert all(f'"{who}"' in json.dumps(views[0]) for who in ("bo", "cy"))


def test_what_was_shown_is_what_is_accepted(site):
    lead, bo = site.member("lead", "admin"), site.member("bo")
    upload(lead, [row("lead", question="Ship?"), row("bo"), row("bo", "s2")])
    changes = (
        lambda: upload(lead, [row("bo", rationale="Slipped in.")]),
        lambda: upload(lead, [row("lead", question="Resign?")], reword=True),
        lambda: upload(bo, [row("bo", choice="No")]),
    )

    for change in changes:
        shown = pending(bo)
        change()
        assert settle(bo, shown).status_code == settle(bo, shown, "decline").status_code == 409

    assert [one.choice for one in counted(site, "bo")] == ["No"]
    assert [one["scenario"] for one in pending(bo)] == ["s2"]
    for bad in ("", "x", "9" * 30 + "-a", "²-a"):
        assert bo.post("/pending-choices/accept", json={"ids": [bad]}).status_code in (409, 422)
    assert settle(lead, pending(bo)).status_code == 409


def test_nobody_is_asked_twice_and_a_correction_says_what_it_replaces(sqlite_site):
    site = sqlite_site
    lead, bo = site.member("lead", "admin"), site.member("bo")
    rows = [row("bo", "kept"), row("bo", "declined", rationale=MARK, question=f"{MARK}?")]
    upload(lead, rows)
    kept, declined = pending(bo)
    upload(lead, rows)
    settle(bo, [kept]).raise_for_status()
    settle(bo, [declined], "decline").raise_for_status()
    upload(bo, [row("bo", "kept", "No")])

    upload(lead, rows)

    assert (pending(bo), MARK in site.dump()) == ([], False)
    upload(lead, [row("bo", "kept", "Maybe")])
    assert [(one["choice"], one["replaces"]) for one in pending(bo)] == [("Maybe", "No")]
    settle(bo, pending(bo)).raise_for_status()
    assert [one.choice for one in counted(site, "bo")] == ["Maybe"]


def test_an_upload_neither_tells_nor_rewords_a_colleagues_vote(sqlite_site):
    site = sqlite_site
    lead, bo = site.member("lead", "admin"), site.member("bo")
    upload(bo, [row("bo", question="Ship?", decided_at="2025-01-02")])
    guesses = [
        [row("bo", choice=choice, decided_at=day)]
        for choice in ("Yes", "No")
        for day in ("2025-01-01", "2025-01-02")
    ]

    told = [
        upload(lead, one, path=path) for one in guesses for path in ("/choices/preview", "/choices")
    ]

    assert all(one == told[0] for one in told)
    reworded = {"team": "crew", "choices": [row("bo", question="Resign?")], "reword": True}
    assert lead.post("/choices", json=reworded).status_code == 422


def test_a_scenario_that_only_pending_rows_describe_keeps_its_question(sqlite_site):
    lead, bo, cy = (sqlite_site.member(who, "admin") for who in ("lead", "bo", "cy"))
    upload(lead, [row("bo", question="Ship?", options="Yes|No")])
    upload(lead, [row("cy", choice="no")])

    settle(cy, pending(cy)).raise_for_status()

    assert [(one.question, one.choice) for one in counted(sqlite_site, "cy")] == [("Ship?", "No")]
    assert pending(bo)[0]["question"] == "Ship?"


def test_what_an_admin_recorded_needs_no_accepting_once_the_operator_imports_it_too(site):
    lead = site.member("lead", "admin")
    upload(
        lead, [row("bo", "repeated"), row("bo", "reworded", question="Ship?"), row("x", "moved")]
    )
    upload(lead, [row("bo", "reworded", question="Resign?")], reword=True)
    lead.post("/people/merge", json={"old": "x", "into": "bo"}).raise_for_status()
    site.record([row("bo", "repeated")])

    bo = site.member("bo")

    assert [one.scenario for one in counted(site, "bo")] == ["repeated"]
    assert {(one["scenario"], one["recorded_by"]) for one in pending(bo)} == {
        ("reworded", "lead"),
        ("moved", "lead"),
    }


def test_a_quote_that_was_withdrawn_does_not_come_back_with_accepting(sqlite_site):
    site = sqlite_site
    upload(site.member("lead", "admin"), [row("bo", rationale=THRIFTY[0])])
    site.operator.call(WITHDRAW_QUOTE, person="bo", quote=THRIFTY[0])
    bo = site.member("bo")

    settle(bo, pending(bo)).raise_for_status()

    assert THRIFTY[0] not in bo.get("/recent-decisions").text


def test_a_merge_accepts_nothing_and_an_unaccepted_choice_displaces_none(site):
    lead, bo, cy = site.member("lead", "admin"), site.member("bo"), site.member("cy")
    upload(bo, [row("bo", decided_at="2025-01-01")])
    cites = row("cy", moved_by="robert")
    upload(lead, [row("robert", choice="No", rationale=MARK), row("bo", "s2"), cites])

    merged = site.operator.call(MERGE_PEOPLE, old="robert", into="bo")

    assert (merged.dropped, "For bo to accept: 1 choice" in merged.notes[0]) == (0, True)
    assert [one.choice for one in counted(site, "bo")] == ["Yes"]
    assert {one["scenario"]: one["replaces"] for one in pending(bo)} == {"s1": "Yes", "s2": None}
    assert pending(cy)[0]["moved_by"] == ["bo"]
    assert MARK not in site.dump(but=["pending_choices"])


def test_export_and_erase_cover_them(site):
    lead, bo, cy = site.member("lead", "admin"), site.member("bodil"), site.member("cy")
    upload(lead, [*sheet("bodil"), row("cy", "other", moved_by="@Bodil|lead")])
    settle(bo, pending(bo)[:1], "decline").raise_for_status()

    data = bo.get("/export").json()["data"]
    site.operator.call(ERASE_PERSON, person="bodil", confirm="bodil")

    assert [one["recorded_by"] for one in data["pending_choices"]] == ["lead"] * 3
    assert (MARK in json.dumps(data["pending_choices"]), len(data["settled_choices"])) == (True, 1)
    assert (MARK in site.dump(), "bodil" in site.dump().lower()) == (False, False)
    assert pending(cy)[0]["moved_by"] == ["lead"]


def test_in_the_console_it_takes_one_click(sqlite_site):
    site = sqlite_site
    bo = Visitor.signed_in(site, "bo", team="crew")
    upload(site.member("lead", "admin"), [*sheet("bo"), row("bo", "x", rationale="<script>1")])
    [link] = [one for one in bo.open("/").links() if one.startswith("/profile/pending")]
    page = bo.open(link)
    assert ("lead recorded in crew" in page.text, "<script>1" in page.html) == (True, False)
    assert "5 choices that others recorded" in bo.open("/profile").text

    after = bo.send(link, "accept", ids=page.values("ids")[-1])

    assert len(counted(site, "bo")) == 5
    assert "5 choices that lead recorded in crew" in after.text
    bo.send(link, "accept", 409, ids=page.values("ids")[-1])


def test_the_command_shows_them_whole_and_asks(sqlite_site):
    site = sqlite_site
    site.operator.call(ADD_MEMBER, team="crew", person="bo")
    own = {"SYNC_URL": site.url, "SYNC_API_KEY": site.key("bo", human=True)}
    upload(site.member("lead", "admin"), sheet("bo"))

    refused = command("choice", "accept", env=own, input="n\n", check=False)
    assert (refused.returncode, counted(site, "bo")) == (1, [])
    first = command_json("choice", "pending", env=own)["choices"][0]["id"]
    command("choice", "decline", "--id", first, env=own)
    accepted = command("choice", "accept", env=own, input="y\n").stdout

    assert f"{THRIFTY[3]} {MARK}." in accepted
    assert ("recorded by: lead" in accepted, "Accepted 3 choices" in accepted) == (True, True)
    assert len(counted(site, "bo")) == 3
