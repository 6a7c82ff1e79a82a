import pytest

from sync_hermes.people.signals.text import TextReader


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("exploration", "Run a small pilot first"),
        ("thrift", "Take the cheaper vendor"),
        ("transparency", "Publish the salaries"),
        ("evidence", "Wait for more data"),
        ("autonomy", "Let the pupils choose"),
        ("fairness", "Everyone should have equal access to housing"),
        ("caution", "The old mine is too dangerous to reopen"),
    ],
)
def test_choosing_gives_weight_to_a_signal(reader: TextReader, signal: str, text: str) -> None:
    assert reader.stances([text]) == [{signal}]


@pytest.mark.parametrize("text", ["For", "Agree", "Sponsor X with 3 ETH", "I own a house"])
def test_a_vote_or_a_mention_is_no_stance(reader: TextReader, text: str) -> None:
    assert reader.stances([text]) == [frozenset()]


@pytest.mark.parametrize(
    "text",
    [
        "Don't publish the salaries",
        "Keep salaries secret",
        "Take the riskier bet",
        "Force everyone to use it",
        "Spend the whole budget",
        "Skip the safety review",
    ],
)
def test_opposing_a_signal_gives_it_no_weight(reader: TextReader, text: str) -> None:
    assert reader.stances([text]) == [frozenset()]
