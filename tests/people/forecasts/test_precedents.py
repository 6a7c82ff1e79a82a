"""A forecast comes with its own person's precedents, and with nobody else's."""

import pytest

from tests.support.site import call_tool, command
from tests.support.voting import vote

OWN, COLLEAGUES = "Three years ties our hands", "I adore the view from the roof"
ASKED = {"question": "The warehouse lease", "options": ["Three-year lease", "Monthly lease"]}


@pytest.fixture
def site(sqlite_site):
    lease = {"question": "Sign a three-year lease for the office?"}
    sqlite_site.record(
        [
            vote("me", "office", "No", 0, rationale=OWN, **lease),
            vote("colleague", "office", "Yes", 1, rationale=COLLEAGUES, **lease),
            vote("me", "shop", "No", 2, question="Sign a five-year lease for the shop?"),
        ]
    )
    return sqlite_site


def test_a_new_question_has_the_same_precedents_on_every_surface(site):
    key = site.key("me")

    reply = site.http(key).post("/forecast", json=ASKED)
    over_mcp = call_tool(site.url, key, "sync_get_forecast", ASKED)
    options = [word for option in ASKED["options"] for word in ("--option", option)]
    printed = command("forecast", "me", "--question", ASKED["question"], *options).stdout

    found = reply.json()["precedents"]
    assert [(one["scenario"], one["choice"], one["rationale"]) for one in found] == [
        ("office", "No", OWN),
        ("shop", "No", ""),
    ]
    assert over_mcp.structured_content["precedents"] == found
    assert "Sign a three-year lease for the office?" in printed
    for text in (reply.text, over_mcp.content[0].text, printed):
        assert OWN in text
        assert COLLEAGUES not in text


def test_the_answer_to_a_recorded_scenario_is_no_precedent_for_it(site):
    reply = site.http(site.key("me")).post("/forecast", json={"scenario": "office"})

    assert [one["scenario"] for one in reply.json()["precedents"]] == ["shop"]


def test_a_key_gets_no_precedents_of_a_colleagues(site):
    reply = site.http(site.key("me")).post("/forecast", json={**ASKED, "person": "colleague"})

    assert reply.status_code == 404
    assert COLLEAGUES not in reply.text


def test_someone_with_no_choices_has_none(site):
    assert site.member("newcomer").post("/forecast", json=ASKED).json()["precedents"] == []
