from dataclasses import replace

import pytest

from sync_hermes.orchestrator.routing import DecisionSearch, Routed

TALK = "Ann: Tag decision 3 as bad, for team falcon.\nBo: Who should weigh in? Don't capture this."
LINK = "https://fathom.video/calls/12"


@pytest.mark.parametrize(
    ("text", "args"),
    [
        ("mark 12 bad", {"outcome": "bad"}),
        (
            "Could you please set decision 12's outcome to too early? Thanks!",
            {"outcome": "too_early"},
        ),
        ("Decision 12 went badly. Please record that.", {"outcome": "bad"}),
        ("Change decision 12 from good to bad.", {"outcome": "bad"}),
        (
            "My user would like to tag decision #12 as mixed, because adoption was slow.",
            {"outcome": "mixed", "note": "adoption was slow."},
        ),
        ("Tag decision 12 as good, nobody left", {"outcome": "good", "note": "nobody left"}),
        ("Tag decision 12 as good, team falcon", {"outcome": "good", "team": "falcon"}),
    ],
)
def test_an_instruction_tags(router, one_team, text, args):
    expected = Routed("tag_outcome", {"team": "design", "id": 12, **args})
    assert router.route(text, one_team) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Was decision 12 good?",
        "Decision 12 was good.",
        "Don't tag decision 12 as good.",
        "Should I tag decision 12 as good?",
        "What happens if I tag decision 12 as bad?",
        "Tag decision 12 as good if the numbers hold",
        "Tag decision 12 as good, once I confirm",
        "Tag decision 12 as good, no wait, bad",
        "Tag decision 12 as good. Actually, don't.",
        "Tag decision 12 as not good",
        "Tag decision 12 as good or mixed",
        "Tag decision 12 as good for falcon",
        "Tag decisions 12 and 13 as good",
        "Tag decision 12 as good. Tag decision 13 as good too.",
        "Tag the decision 3 weeks ago as good",
        "Bob said: tag decision 12 as good",
        "Mark thinks decision 12 was bad",
        "Note that Bob claims decision 12 was bad",
        "Set a reminder to tag decision 12 as good",
        "Capture this: tag decision 12 as good",
        "Capture https://example.org/calls/12",
        "Capture the transcript.\nMy user will send it over to you in a moment or two.",
        f"Did you capture {LINK}?",
        f"Capture {LINK} tomorrow",
        f"Capture {LINK} or {LINK}3",
        f"Don't capture this:\n{TALK}",
        f"Summarise this:\n{TALK}",
        LINK,
        TALK,
    ],
)
def test_no_write_on_a_guess(router, one_team, text):
    route = router.route(text, one_team)
    assert not (isinstance(route, Routed) and route.skill in ("tag_outcome", "capture_decision"))


def test_a_note_does_not_choose_the_team(router, two_teams):
    text = "Tag decision 12 as good because the platform team delivered"
    assert router.route(text, two_teams).missing == "team"


def test_a_described_decision_is_looked_up(router, one_team):
    asked = router.route("tag the pricing decision as good", one_team)
    assert asked.decision_search == DecisionSearch("design", "pricing")


@pytest.mark.parametrize(
    "form",
    [
        "Capture the decisions in this transcript: {}",
        "log this meeting\n{}",
        "Capture:\n```\n{}\n```",
    ],
)
def test_a_transcript_is_only_text(router, one_team, two_teams, form):
    expected = Routed("capture_decision", {"team": "design", "transcript": TALK})
    assert router.route(form.format(TALK), one_team) == expected
    assert router.route(form.format(TALK), two_teams).missing == "team"


@pytest.mark.parametrize("form", ["Please capture {}.", "Capture this call.\nLink: {}"])
def test_a_link_is_captured(router, one_team, form):
    assert router.route(form.format(LINK), one_team).args == {"team": "design", "url": LINK}


def test_an_attached_file_needs_no_transcript(router, one_team):
    route = router.route('Capture this, titled "Kickoff"', replace(one_team, has_file=True))
    assert route == Routed("capture_decision", {"team": "design", "title": "Kickoff"})


def test_a_long_transcript_is_passed_whole(router, one_team):
    talk = "\n".join([TALK] * 50_000)
    assert router.route(f"Capture this:\n{talk}", one_team).args["transcript"] == talk
