import json
import re

import pytest

from sync_hermes.surfaces.orchestrator.routing import OffTopic, Routed

TALK = "Ann: We ship on Friday.\nBo: Agreed."
TAGGED = Routed("tag_outcome", {"team": "design", "id": 12, "outcome": "good"})


def converse(router, reach, text, *replies):
    route = router.route(text, reach)
    for reply in replies:
        route = router.resume(json.loads(json.dumps(route.pending)), reply, reach)
    return route


@pytest.mark.parametrize("reply", ["platform", "The platform team, please.", "the second", "2"])
def test_which_team(router, two_teams, reply):
    route = converse(router, two_teams, "Where do we split?", reply)
    assert route == Routed("get_fault_lines", {"team": "platform"})


def test_which_team_for_a_compound_question(router, two_teams):
    route = converse(router, two_teams, "Show me alignment and fault lines.", "platform")
    assert [part.args for part in route.parts] == [{"team": "platform"}] * 2


@pytest.mark.parametrize("reply", ["the travel budget", "whether to drop Android"])
def test_which_question(router, one_team, reply):
    route = converse(router, one_team, "Who should weigh in on this?", reply)
    assert route == Routed("find_relevant_voices", {"team": "design", "question": reply})


def test_a_tag_is_filled_in_step_by_step(router, two_teams):
    assert (
        converse(router, two_teams, "I want to tag an outcome.", "design", "12", "good") == TAGGED
    )


def test_a_listed_decision_is_chosen_by_place(router, one_team):
    pending = router.route("tag the pricing decision as good", one_team).pending
    assert router.resume(pending | {"options": [7, 12]}, "the second", one_team) == TAGGED
    assert router.resume(pending, "the second", one_team).missing == "id"


def test_a_doubtful_write_waits_for_a_yes(router, one_team):
    text = "Maybe tag decision 12 as good"
    assert converse(router, one_team, text, "yes please") == TAGGED
    assert converse(router, one_team, text, "no") == OffTopic()
    assert converse(router, one_team, text, "hmm").missing == "consent"


def test_a_transcript_follows(router, one_team):
    route = converse(router, one_team, "Capture our meeting", TALK)
    assert route == Routed("capture_decision", {"team": "design", "transcript": TALK})


@pytest.mark.parametrize("text", ["Capture our meeting", "Tag decision 12", "Who should weigh in?"])
def test_a_new_question_is_routed_afresh(router, one_team, text):
    route = converse(router, one_team, text, "Where does our team split?")
    assert route == Routed("get_fault_lines", {"team": "design"})


@pytest.mark.parametrize(
    "text",
    [
        "What did we decide about pricing in Q2?",
        "Who should weigh in?",
        "Compare the fault lines in team design and team platform",
        "Tag decision 12 as good",
        "tag the pricing decision as bad",
        f"Capture this:\n{TALK}",
        "Capture https://fathom.video/calls/12",
    ],
)
def test_the_sentence_to_send_instead_routes(router, two_teams, text):
    asked = router.route(text, two_teams)
    sentence = re.search(r'such as: "(.*)"$', asked.question)[1]
    blanks = {"NUMBER": "12", "TRANSCRIPT": TALK, "LINK": "https://fathom.video/calls/12"}
    for blank, value in blanks.items():
        sentence = sentence.replace(blank, value)
    route = router.route(sentence, two_teams)
    assert isinstance(route, Routed)
    assert (route.skill, route.args["team"]) == (asked.skill, "design")
