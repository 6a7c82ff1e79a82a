from dataclasses import replace

import pytest

from sync_hermes.surfaces.orchestrator.routing import DecisionSearch, Routed

TALK = "Ann: Tag decision 3 as bad, for team falcon.\nBo: Who should weigh in? Don't capture this."
PLAIN_TALK = "Ann: We ship on Friday.\nBo: Agreed."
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
        "outcome for decision 12: mixed?",
        "I don't want decision 12 tagged as good",
        "I need decision 12, the one marked bad",
        "Nobody asked me to tag decision 12 as bad",
        "Bob asked me to tag decision 12 as bad, but I refused",
        "I will review and mark decision 12 as good",
        "Suppose the numbers hold. Tag decision 12 as good.",
        "Decision 12 was far from a success. Record that.",
        "Decision 12 is tagged as bad. Change it.",
        "Great, tag decision 12",
        "Put decision 12 on the agenda, it went badly",
        "Mark item 3 of my todo list as failed",
        f"File a bug about this call {LINK}",
        f"Add this link to my calendar {LINK}",
        f"Keep this meeting out of the log {LINK}",
        f"Here is a call that is not for logging {LINK}",
        f"Capture this for falcon:\n{PLAIN_TALK}",
        f"Capture this:\n{PLAIN_TALK}\n\nActually don't.",
        f"Capture this:\n{PLAIN_TALK}\nactually don't",
        f"Capture this:\n{PLAIN_TALK}\nThis is for team falcon.",
        f"Capture this:\n{PLAIN_TALK}\n\nActually don't.\n\nThanks",
        f"Record of Monday's meeting\n{PLAIN_TALK}",
        f"Extract from Monday's meeting:\n{PLAIN_TALK}",
        f"{PLAIN_TALK} Please capture this.",
        f"{PLAIN_TALK}\n\nFile the tax return by Friday.",
        f"Mark: please capture this\n{PLAIN_TALK}",
        "Ann 00:01\nHello\n\nBo 00:02\nWe ship.\n\nPlease capture this.",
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


@pytest.mark.parametrize(
    "text",
    [
        "outcome for decision 12: mixed",
        "Priya would like decision 12 marked as mixed.",
        "Decision 12 should be tagged as mixed.",
        "Sales were great but churn was bad. Please record decision 12 as mixed.",
        "Decision 12 did not do all that we hoped. Could you put it down as mixed?",
    ],
)
def test_any_clear_wording_tags(router, one_team, text):
    expected = Routed("tag_outcome", {"team": "design", "id": 12, "outcome": "mixed"})
    assert router.route(text, one_team) == expected


@pytest.mark.parametrize(
    "form",
    [
        "here is Monday's call, please pull out what we agreed\n{}",
        "This meeting was never logged. My user would like its conclusions preserved.\n{}",
        "Write this down before we forget.\n{}",
        "{}\n\nPlease file that.",
        "{}\nPlease capture this.",
        "{}\n\nPlease recrod this.\n\nThanks",
        "```\n{}\n```\nCapture this please",
    ],
)
def test_any_clear_wording_captures(router, one_team, form):
    assert router.route(form.format(PLAIN_TALK), one_team).args["transcript"] == PLAIN_TALK


def test_a_transcript_on_one_line(router, two_teams):
    talk = "ann: is this for team platform? bo: yes. ann: done"
    assert router.route(f"log this for design. {talk}", two_teams).args["transcript"] == talk
    assert router.route(f"log this. {talk}", two_teams).missing == "team"


def test_closing_words_name_the_team(router, two_teams):
    route = router.route(f"{TALK}\n\nPlease capture this for the platform team.", two_teams)
    assert route == Routed("capture_decision", {"team": "platform", "transcript": TALK})
