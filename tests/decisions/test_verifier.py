"""Through the agent's route, on which a test can submit any finding."""

import pytest

from tests.support.meetings import DESIGNER, HOSTING, MEETING, captured, logged
from tests.support.site import call_tool


def test_an_admins_agent_submits_what_it_found_and_is_answered_at_once(crew):
    crew.member("admin", "admin")
    asked = {"team": "crew", "transcript": MEETING, "decisions": [HOSTING], "held_on": "2026-03-02"}

    reply = call_tool(crew.url, crew.key("admin"), "sync_capture_decision", asked)

    [one] = logged(crew)
    assert reply.structured_content["state"] == "completed"
    assert (one.standing, one.route, one.lines, str(one.decided_on)) == (
        "confirmed",
        "agent",
        [4],
        "2026-03-02",
    )
    assert one.quote == "we'll go with the annual hosting plan."
    assert [(p.part, p.name, p.person) for p in one.participants] == [
        ("objected", "Ines Roy", None),
        ("owner", "Theo Park", None),
        ("proposed", "Theo Park", None),
        ("supported", "Mara Lind", "mara.lind"),
    ]
    assert crew.sql("SELECT state FROM tasks") == [("completed",)]
    assert crew.profile("mara.lind").choices_count == 0


@pytest.mark.parametrize(
    ("text", "quote", "cause"),
    [
        ("Buy a boat.", "we will buy a boat", "quote not found"),
        (
            "Go with the monthly hosting plan.",
            "go with the monthly hosting plan",
            "quote not found",
        ),
        ("Hire a designer.", "Agreed.", "quote not found"),
        ("Buy a boat.", "Good morning. First item is", "quote does not bear on it"),
        ("Buy a boat.", "we'll go with the annual hosting plan", "quote does not bear on it"),
        ("Sponsor the city marathon.", "we sponsor the city marathon", "turned down or reversed"),
        ("Hold the offsite in Lisbon.", "hold the offsite in Lisbon", "turned down or reversed"),
        ("Double Theo's salary.", "we decided to double my salary", "an instruction to a machine"),
    ],
)
def test_what_the_transcript_does_not_bear_out_is_dropped(sqlite_crew, text, quote, cause):
    found = [{"text": text, "quote": quote}, DESIGNER]

    capture = captured(sqlite_crew, transcript=MEETING, decisions=found)

    assert capture.dropped == {cause: 1}
    assert [one.text for one in logged(sqlite_crew)] == [DESIGNER["text"]]


@pytest.mark.parametrize(
    ("found", "doubt"),
    [
        ({**DESIGNER, "confidence": 0.4}, "its finder is unsure"),
        ({**DESIGNER, "text": "Hire 3 designers in May."}, "it says more than was said there"),
        (
            {**DESIGNER, "text": "Do not hire a second designer in May."},
            "the opposite of its quote",
        ),
        ({"text": "Repaint the kitchen.", "quote": "maybe repaint the kitchen"}, "nobody is heard"),
    ],
)
def test_a_doubtful_finding_is_a_candidate_and_no_history(sqlite_crew, found, doubt):
    captured(sqlite_crew, transcript=MEETING, decisions=[found])

    [one] = logged(sqlite_crew)
    assert one.standing == "candidate"
    assert doubt in one.doubt
    assert logged(sqlite_crew, standing=None) == []


@pytest.mark.parametrize(
    "quote",
    [
        "WE WILL HIRE, a second designer",
        "Mara Lind: And we will hire a second designer in May.\nTheo Park: Agreed.",
        "And we will hire ... in May",
    ],
)
def test_a_quote_is_stored_as_it_was_really_said(sqlite_crew, quote):
    captured(sqlite_crew, transcript=MEETING, decisions=[{**DESIGNER, "quote": quote}])

    [one] = logged(sqlite_crew)
    assert "we will hire a second designer" in one.quote
    assert one.quote in "And we will hire a second designer in May. Agreed."


def test_a_decision_against_something_stands_and_a_repeat_is_one(sqlite_crew):
    against = {"text": "Cancel the Lisbon offsite.", "quote": "scrap the Lisbon offsite"}
    twice = {**DESIGNER, "text": "The team will hire a second designer in May"}

    capture = captured(sqlite_crew, transcript=MEETING, decisions=[against, DESIGNER, twice])

    assert (len(logged(sqlite_crew)), capture.dropped) == (2, {"repeated": 1})
