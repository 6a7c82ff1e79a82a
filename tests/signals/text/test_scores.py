import pytest

from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text import TextReader


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("thrift", "The ferry is far too expensive for us."),
        ("consequences", "We gain much more from the merger than we give up."),
        ("long_term", "The brick version will still be standing in fifty years."),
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


@pytest.mark.parametrize("text", ["", "Cost is no concern.", "O custo é muito alto para nós."])
def test_what_cannot_be_read_scores_nothing(reader: TextReader, text: str) -> None:
    assert not reader.scores([text]).any()


def test_a_text_scores_the_same_in_any_company(reader: TextReader) -> None:
    text = "It is too risky. We promised, though."
    assert (reader.scores(["gm", text, ""])[1] == reader.scores([text])[0]).all()
