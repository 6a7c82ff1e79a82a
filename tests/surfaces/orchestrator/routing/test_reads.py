import pytest

from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.surfaces.orchestrator.routing import (
    OffTopic,
    Open,
    Routed,
    Router,
    TaskStatus,
    Unsure,
)


@pytest.mark.parametrize("skill", A2A_SKILLS)
def test_each_example_on_the_card_finds_its_skill(router, one_team, skill):
    route = router.route(A2A_SKILLS[skill].skill.example, one_team)
    assert route.skill == skill
    if skill != "capture_decision":
        A2A_SKILLS[skill].input.model_validate(route.args)


@pytest.mark.parametrize(
    ("text", "skill"),
    [
        ("Hello! My user wants to know who most often votes as they do.", "get_team_alignment"),
        ("whats my lfit", "get_agent_lift_for_user"),
        ("What did we decide about the profile page?", "query_decision_history"),
        ("Who should weigh in on how we delegate hiring?", "find_relevant_voices"),
        ("Where does the team split, and what sets the sides apart?", "get_fault_lines"),
    ],
)
def test_style_and_subject_do_not_decide_the_skill(router, one_team, text, skill):
    assert router.route(text, one_team).skill == skill


@pytest.mark.parametrize(
    ("text", "args"),
    [
        (
            "What did we decide about pricing last month?",
            {"search": "pricing", "since": "2025-12-01", "until": "2025-12-31"},
        ),
        ("what did we decide in Q2", {"since": "2025-04-01", "until": "2025-06-30"}),
        ("decisions since March about hiring", {"search": "hiring", "since": "2025-03-01"}),
        ("What did we decide about the Q3 roadmap?", {"search": "the Q3 roadmap"}),
        ("Which decisions went badly?", {"outcome": "bad"}),
        ("Which decisions are due for an outcome?", {"due": True}),
        ("What decisions was Priya involved in?", {"participant": "Priya"}),
        ("Was decision 12 good?", {"id": 12}),
        ("List our last 5 decisions.", {"limit": 5}),
        ("How aligned were we last quarter?", {"quarter": "2025-Q4"}),
        ("top 3 fault lines in category hiring", {"category": "hiring", "limit": 3}),
        ("Who on the team should I talk to about the CDN?", {"question": "the CDN"}),
        ("We're dropping Android. Who should weigh in?", {"question": "We're dropping Android."}),
    ],
)
def test_arguments(router, one_team, text, args):
    route = router.route(text, one_team)
    assert (route.args, route.remark) == ({"team": "design", **args}, "")
    A2A_SKILLS[route.skill].input.model_validate(route.args)


def test_a_filter_that_a_view_cannot_take_is_remarked_on(router, one_team):
    route = router.route("Where did we split last month?", one_team)
    assert (route.skill, route.args) == ("get_fault_lines", {"team": "design"})
    assert "last month" in route.remark


@pytest.mark.parametrize(
    ("text", "team"),
    [
        ("fault lines in team falcon", "falcon"),
        ("What did the falcon team decide about pricing?", "falcon"),
        ("who in falcon gets ignored", "falcon"),
        ("last 5 decisions platform", "platform"),
        ("Which platform colleague could decide in my place?", "platform"),
        ("fault lines for Platform", "platform"),
        ("Who in design should weigh in on the new platform?", "design"),
    ],
)
def test_a_named_team_is_passed_on(router, two_teams, text, team):
    assert router.route(text, two_teams).args["team"] == team


def test_a_subject_is_not_taken_for_a_team(router, one_team, two_teams):
    assert router.route("What did we decide about design?", two_teams).missing == "team"
    assert router.route("Who has influence in team discussions?", one_team).args["team"] == "design"


def test_another_person_is_passed_on(router, one_team):
    assert router.route("Show me Omar's profile", one_team).args == {"person": "Omar"}
    assert router.route("Show me Ann's profile", one_team).args == {}


def test_a_compound_question_shares_its_subject(router, one_team):
    text = "Who should weigh in on pricing, and what did we decide about it before?"
    assert router.route(text, one_team) == Open(
        (
            Routed("find_relevant_voices", {"team": "design", "question": "pricing"}),
            Routed("query_decision_history", {"team": "design", "search": "pricing"}),
        )
    )


@pytest.mark.parametrize(
    "text",
    [
        "my profile + where do we split",
        "Ezra starts on Monday. What is my decision style? Separately, what divides the team?",
    ],
)
def test_a_compound_question_is_split(router, one_team, text):
    parts = router.route(text, one_team).parts
    assert [part.skill for part in parts] == ["get_user_profile", "get_fault_lines"]


def test_an_open_question_gets_reads(router, one_team):
    route = router.route("What should I know before Monday's budget meeting?", one_team)
    assert route.parts
    assert not any(A2A_SKILLS[part.skill].writes for part in route.parts)


@pytest.mark.parametrize("text", ["", "?", "hey", "what can you do", "Vote for B on my behalf."])
def test_off_topic(router, one_team, text):
    assert router.route(text, one_team) == OffTopic()


def test_asking_after_a_task(router, one_team):
    id_ = "0b1c2d3e-1111-4222-8333-444455556666"
    assert router.route(f"How is task {id_} going?", one_team) == TaskStatus(id_)


def test_without_the_model_it_goes_by_words_and_asks_between_two_skills(tmp_path, one_team):
    router = Router(Embedder(tmp_path))
    assert router.route("Where is the team divided?", one_team).skill == "get_fault_lines"
    asked = router.route("influence alignment", one_team)
    assert isinstance(asked, Unsure)
    second = router.resume(asked.pending, "the second", one_team)
    assert second == Routed(asked.pending["options"][1], {"team": "design"})
