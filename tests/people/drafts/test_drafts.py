from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_TEAMS
from sync_hermes.api.drafts import FILE_DRAFT, KEPT_DAYS, LIST_DRAFTS, MOST_PENDING
from sync_hermes.api.ledger.waiting import GET_WAITING
from sync_hermes.api.visibility import GRANT_ACCESS
from sync_hermes.core.errors import Conflict
from tests.support.console import Visitor
from tests.support.samples import CAUTIOUS, THRIFTY, row
from tests.support.site import call_tool, command, command_json

DAY = 86_400
HEARD = {
    "question": "Renew the lease?",
    "options": ["Renew", "Move"],
    "choice": "Move",
    "rationale": THRIFTY[0],
}


def pending(site):
    return site.operator.call(LIST_DRAFTS, person="member").drafts


def test_a_draft_counts_for_nothing_until_its_person_confirms_it(site):
    agent, person = site.member("member", human=False), site.member("member")
    before = site.profile("member").model_dump(exclude={"read_id"})

    filed = call_tool(site.url, site.key("member"), "sync_file_draft", HEARD).structured_content
    path = f"/drafts/{filed['id']}/confirm"

    assert agent.post(path).status_code == 403
    assert site.profile("member").model_dump(exclude={"read_id"}) == before
    assert agent.get("/recent-decisions").json()["decisions"] == []
    assert [item["kind"] for item in agent.get("/waiting").json()["items"]] == ["draft"]

    assert person.post(path).json()["id"] == filed["id"]

    profile = site.profile("member")
    assert (profile.choices_count, profile.signals[0].evidence[0].quote) == (1, THRIFTY[0])
    [made] = agent.get("/recent-decisions").json()["decisions"]
    assert (made["choice"], made["recorded_by"]) == ("Move", "member")
    assert agent.get("/waiting").json()["total"] == 0
    assert person.post(path).status_code == 409


def test_of_two_confirmations_at_once_one_records(site):
    person = site.member("member")
    id_ = person.post("/drafts", json=HEARD).json()["id"]

    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda _: person.post(f"/drafts/{id_}/confirm"), "ab"))

    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert site.profile("member").choices_count == 1


def test_a_confirmed_draft_is_private_unless_a_team_is_named(sqlite_site):
    site = sqlite_site
    person, admin = site.member("member"), site.member("admin", "owner")
    own, shared = (
        person.post("/drafts", json=HEARD | {"question": question}).json()["id"]
        for question in ("Leave the company?", "Change our bank?")
    )

    private = person.post(f"/drafts/{own}/confirm").json()["recorded"]["team"]
    assert person.post(f"/drafts/{shared}/confirm", json={"team": "other"}).status_code == 404
    person.post(f"/drafts/{shared}/confirm", json={"team": "crew"}).raise_for_status()

    in_crew = person.get("/choices", params={"team": "crew"}).json()["choices"]
    assert [choice["question"] for choice in in_crew] == ["Change our bank?"]
    assert admin.get(f"/team/{private}/fault-lines").status_code == 404
    assert [team["team"] for team in person.get("/teams").json()["teams"]] == ["crew"]
    assert person.post("/tasks", json={"team": private, "title": "Lost"}).status_code == 409
    assert site.operator.call(LIST_TEAMS).total == 1
    for operation in (ADD_MEMBER, GRANT_ACCESS):
        with pytest.raises(Conflict, match="private"):
            site.operator.call(operation, team=private, person="admin")
    with pytest.raises(Conflict, match="private"):
        site.record([row("admin")], team=private)


def test_private_choices_are_forecast_from_and_scored(sqlite_site):
    person = sqlite_site.member("member")
    for number, why in enumerate(THRIFTY[:3]):
        heard = HEARD | {"question": f"Renew lease {number}?", "rationale": why}
        id_ = person.post("/drafts", json=heard).json()["id"]
        person.post(f"/drafts/{id_}/confirm").raise_for_status()
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("member", human=True)}

    lift = command_json("lift", env=env)
    forecast = command_json(
        "forecast", "--question", "Renew?", "--option", "Renew", "--option", "Move", env=env
    )

    assert (lift["pending"], lift["conditions"]["base"]["n"] > 0) == ({}, True)
    assert forecast["own_choices"] == 3


def test_no_team_can_pass_for_a_private_one(sqlite_site):
    person = sqlite_site.member("member")
    assert person.post("/team/~admin/members", json={"person": "admin"}).status_code == 422
    # As an earlier release could have stored it.
    sqlite_site.sql("UPDATE teams SET handle = '~member', folded = '~member'")
    id_ = person.post("/drafts", json=HEARD).json()["id"]

    assert person.post(f"/drafts/{id_}/confirm").json()["recorded"]["team"] != "~member"


@pytest.mark.parametrize(
    ("again", "choice", "rationale", "revision"),
    [
        ({}, "Move", THRIFTY[0], 1),
        ({"question": "renew  the LEASE", "options": None}, "Move", THRIFTY[0], 1),
        ({"rationale": THRIFTY[1]}, "Move", f"{THRIFTY[0]}\n{THRIFTY[1]}", 2),
        ({"choice": "renew", "rationale": CAUTIOUS[0]}, "renew", CAUTIOUS[0], 2),
    ],
)
def test_duplicates_merge(sqlite_site, again, choice, rationale, revision):
    agent = sqlite_site.agent("member")

    first, second = (agent.call(FILE_DRAFT, **heard) for heard in (HEARD, HEARD | again))

    assert (second.id, first.merged, second.merged) == (first.id, False, True)
    [draft] = pending(sqlite_site)
    assert (draft.choice.lower(), draft.rationale) == (choice.lower(), rationale)
    assert (draft.revision, draft.options) == (revision, ["Renew", "Move"])


@pytest.mark.parametrize(
    "questions",
    [
        ("Buy the red car?", "Buy the blue car?"),
        ("Pay $5?", "Pay €5?"),
        ("Should we renew the lease?", "Should we not renew the lease?"),
        ("Renew the lease?", "Refuse to renew the lease?"),
        ("Den Vertrag verlängern?", "Den Vertrag nicht verlängern?"),
        ("Hire Bo?", "Hire Bo's brother?"),
        ("Pay 1,500?", "Pay 1.500?"),
        ("Stop if n = 0?", "Stop if n != 0?"),
        ("Plan 1?", "Plan 2?"),
        ("Grade it A?", "Grade it A-?"),
        ("Tea before coffee?", "Coffee before tea?"),
    ],
)
def test_decisions_that_only_look_alike_stay_apart(sqlite_site, questions):
    agent = sqlite_site.agent("member")

    assert len({agent.call(FILE_DRAFT, **HEARD | {"question": q}).id for q in questions}) == 2


def test_a_discarded_draft_leaves_no_words_and_is_not_filed_again(sqlite_site):
    agent, person = sqlite_site.agent("member"), sqlite_site.member("member")
    person.delete(f"/drafts/{agent.call(FILE_DRAFT, **HEARD).id}").raise_for_status()

    again = agent.call(FILE_DRAFT, **HEARD)

    assert (again.state, pending(sqlite_site)) == ("discarded", [])
    assert "lease" not in sqlite_site.dump()
    assert agent.call(FILE_DRAFT, **HEARD | {"choice": "Renew"}).state == "pending"


def test_an_old_draft_expires_and_its_words_go(site):
    agent, person = site.agent("member"), site.member("member")
    id_ = agent.call(FILE_DRAFT, **HEARD).id
    site.clock.advance(KEPT_DAYS * DAY - 60)
    assert len(pending(site)) == 1

    site.clock.advance(120)

    assert (pending(site), agent.call(GET_WAITING).total) == ([], 0)
    assert person.post(f"/drafts/{id_}/confirm").status_code == 404
    site.agent("teammate").call(FILE_DRAFT, question="Go?", choice="Go", rationale="It is time.")
    assert THRIFTY[0] not in site.dump()


def test_an_agent_cannot_bury_its_person_in_drafts(sqlite_site):
    agent = sqlite_site.agent("member")
    for number in range(MOST_PENDING):
        agent.call(FILE_DRAFT, **HEARD | {"question": f"Plan {number}?"})

    with pytest.raises(Conflict, match="50 drafts wait"):
        agent.call(FILE_DRAFT, **HEARD)

    assert agent.call(FILE_DRAFT, **HEARD | {"question": "Plan 7?"}).merged
    assert len(agent.call(GET_WAITING, limit=20, offset=45).items) == 5


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"choice": "Sublet"}, "one of the options"), ({"rationale": " "}, "rationale")],
)
def test_a_bad_draft_is_refused(sqlite_site, fault, cause):
    refused = sqlite_site.member("member", human=False).post("/drafts", json=HEARD | fault)

    assert (refused.status_code, cause in refused.json()["detail"]) == (422, True)


def test_in_the_terminal_a_draft_is_read_and_edited(sqlite_site):
    id_ = sqlite_site.agent("member").call(FILE_DRAFT, **HEARD).id

    shown = command("draft", "list", "member").stdout
    edits = ("--choice", "Sublet", "--rationale", CAUTIOUS[0])
    made = command_json("draft", "confirm", id_, "--revision", 1, *edits)["recorded"]

    assert THRIFTY[0] in shown
    assert f"draft confirm {id_} --revision 1" in shown
    assert (made["choice"], made["rationale"], made["recorded_by"]) == ("Sublet", CAUTIOUS[0], None)
    assert THRIFTY[0] not in sqlite_site.dump()


def test_one_question_about_other_options_is_another_decision(sqlite_site):
    agent = sqlite_site.agent("member")
    for options in (["Acme", "Bolt"], ["Crane", "Dyer"]):
        heard = {"question": "Which supplier?", "options": options, "choice": options[0]}
        agent.call(FILE_DRAFT, **HEARD | heard)

    assert {draft.choice for draft in pending(sqlite_site)} == {"Acme", "Crane"}


def test_the_console_confirms_only_what_the_person_has_read(sqlite_site):
    agent, path = sqlite_site.agent("member"), "/profile/drafts"
    id_ = agent.call(FILE_DRAFT, **HEARD).id
    visitor = Visitor.signed_in(sqlite_site, "member")
    assert f"{path}#{id_}" in visitor.open("/").links()
    read = visitor.open(path)
    agent.call(FILE_DRAFT, **HEARD | {"choice": "Renew", "rationale": CAUTIOUS[0]})
    form = {"id": id_, "question": "Renew?", "choice": "Move", "options": "", "team": ""}

    stale = visitor.send_from(read, "confirm", 409, rationale="Mine.", **form)
    assert CAUTIOUS[0] in stale.text
    assert '<pre class="secret">Mine.</pre>' in stale.html
    visitor.send_from(stale, "confirm", rationale="", **form)

    assert "You chose Move" in visitor.open("/profile").text
    assert CAUTIOUS[0] not in sqlite_site.dump()
