import pytest

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("thrift", "The ferry is far too expensive for us."),
        ("consequences", "We gain much more from the merger than we give up."),
        ("long_term", "The brick version will still be standing in fifty years."),
        ("principle", "I told the printer we would pay by Friday, and I keep my word."),
        ("evidence", "Nobody has shown me any results that support it."),
        ("caution", "If the dam gives way there is no undoing the damage."),
        ("exploration", "A winter tour is new to us, so let's give it a try."),
        ("fairness", "Temps should get the same deal as everybody else."),
        ("care", "The drivers are worn out and it is making them ill."),
        ("autonomy", "Each gardener should get to pick what to grow."),
        ("consensus", "I want a plan that all three departments can accept."),
        ("transparency", "Shareholders should be told what really happened."),
    ],
)
def test_a_stated_reason_scores_highest(reader: TextReader, signal: str, text: str) -> None:
    assert NAMES[reader.scores([text])[0].argmax()] == signal


def test_an_implied_value_raises_its_score(reader: TextReader) -> None:
    patrols, prayer = reader.scores(
        ["More patrols would cut burglaries.", "Pupils may pray or not, as they wish."]
    )
    caution, autonomy = NAMES.index("caution"), NAMES.index("autonomy")
    assert patrols[caution] > prayer[caution]
    assert prayer[autonomy] > patrols[autonomy]


@pytest.mark.parametrize("text", ["", "O custo é muito alto para nós."])
def test_what_cannot_be_read_scores_nothing(reader: TextReader, text: str) -> None:
    assert not reader.scores([text]).any()


def test_a_dismissed_concern_scores_low(reader: TextReader) -> None:
    scores = reader.scores(["Cost is no concern.", "Cost is my main concern."])
    dismissed, held = scores[:, NAMES.index("thrift")]
    assert dismissed < 0.2 < 0.6 < held


def test_a_text_scores_the_same_in_any_company(reader: TextReader) -> None:
    text = "It is too risky. We promised, though."
    assert (reader.scores(["gm", text, ""])[1] == reader.scores([text])[0]).all()
