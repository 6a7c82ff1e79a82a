import pytest

from sync_hermes.people.signals.text import TextReader


@pytest.mark.parametrize(
    ("category", "text"),
    [
        ("people and hiring", "Should we hire a contractor?"),
        ("resource allocation", "How do we spend the leftover grant money?"),
        ("product and technology", "Should we switch to Kubernetes?"),
        ("governance", "Should board members serve shorter terms?"),
        ("public policy", "The government should build more social housing."),
        ("personal life", "Should I marry him?"),
        (None, "What now?"),
        (None, "Devemos contratar um novo designer?"),
        (None, ""),
    ],
)
def test_a_question_gets_its_category(reader: TextReader, category: str | None, text: str) -> None:
    assert reader.topics([text])[0].category == category


def test_like_questions_have_close_vectors(reader: TextReader) -> None:
    hire, recruit, lunch = reader.topics(["Hire a tester?", "Recruit a QA engineer?", "Lunch?"])
    assert hire.vector @ recruit.vector > hire.vector @ lunch.vector + 0.2
