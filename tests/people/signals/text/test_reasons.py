from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sync_hermes.core.language.embedder import Embedder, Vectors
from sync_hermes.core.markup import own_words
from sync_hermes.core.progress import Progress, silent
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader, reference_shares
from training.examples import read_examples
from training.voice_examples import voiced

COSTLY = "The ferry is far too expensive for us."
PROMISED = "We promised the tenants a new roof and must keep to that."


class RecordingEmbedder(Embedder):
    def __init__(self) -> None:
        super().__init__()
        self.seen: list[str] = []

    def token_vectors(self, texts: Sequence[str], progress: Progress = silent) -> Iterator[Vectors]:
        self.seen += texts
        return super().token_vectors(texts, progress)


def quotes(reader: TextReader, text: str) -> dict[str, str]:
    return {each.signal: each.quote for each in reader.reasons([text])[0]}


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("consequences", "We gain much more from the merger than we give up."),
        ("principle", "I told the printer we would pay by Friday, and I keep my word."),
        ("evidence", "Nobody has shown me any results that support it."),
        ("caution", "If the dam gives way there is no undoing the damage."),
        ("exploration", "We have never done a winter tour and I want to see what happens."),
        ("long_term", "The brick version will still be standing in fifty years."),
        ("transparency", "Shareholders should be told what really happened."),
        ("fairness", "Temps should get the same deal as everybody else."),
        ("care", "The drivers are worn out and it is making them ill."),
        ("autonomy", "Each gardener should get to pick what to grow."),
        ("thrift", "We could rent one for a tenth of the price."),
        ("consensus", "I want a plan that all three departments can accept."),
    ],
)
def test_a_plain_reason_shows_its_signal_alone(reader: TextReader, signal: str, text: str) -> None:
    assert quotes(reader, text) == {signal: text}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "gm",
        "yes",
        "🔥🔥🔥",
        "Woohoo, let's go everybody!!!",
        "Many thanks for arranging all this.",
        "Ingrid is a brilliant painter and a joy to be around.",
        "https://example.org/too-expensive-and-risky",
        "[why it is too risky](https://example.org/post)",
        "We wired 900 euros on Monday.",
        f"> {COSTLY}\n\nNope.",
        f'Olaf wrote "{COSTLY}" yesterday.',
        f"```\n{COSTLY}\n```",
        "O custo é muito alto e o risco não compensa.",
        "Das Risiko ist zu hoch und das Budget zu klein.",
        "Proyek ini terlalu mahal untuk budget kami.",
        "风险太大了，我们负担不起。",
        "Cost is no concern.",
        "The risk doesn’t matter to me.",
        "I don't care if we lose money.",
        "I'm not worried about the budget.",
        "It's not about the price.",
        "I don't think transparency matters here.",
        "We needn't worry about the risk.",
        "Transparency is the least of my worries.",
        "I put no weight on consensus.",
        "I never cared about their track record.",
        "Expensive or not, I like it.",
    ],
)
def test_what_is_no_reason_is_no_evidence(reader: TextReader, text: str) -> None:
    assert quotes(reader, text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "The consensus algorithm is written in Rust.",
        "I read the proof of the theorem.",
        "I took the long run around the lake this morning.",
        "The risk committee meets on Monday.",
    ],
)
def test_a_signals_word_in_another_sense_is_no_evidence(reader: TextReader, text: str) -> None:
    assert quotes(reader, text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "Cost is no concern. The bridge is unsafe.",
        "Never mind the price. The bridge is unsafe.",
        "I don't care about the price, but the bridge is unsafe.",
    ],
)
def test_a_reason_beside_a_dismissed_concern_counts(reader: TextReader, text: str) -> None:
    assert set(quotes(reader, text)) == {"caution"}


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("care", "We have to look after a child who needs help."),
        ("principle", "That is not what we promised."),
        ("thrift", "It's not something we can afford."),
    ],
)
def test_what_only_resembles_a_dismissal_counts(reader: TextReader, signal: str, text: str) -> None:
    assert signal in quotes(reader, text)


def test_few_held_out_rejections_count_and_most_of_their_look_alikes_do(reader: TextReader) -> None:
    counted: dict[float, list[bool]] = {0: [], 1: []}
    for text, held in map(voiced, read_examples("held_out/voice")):
        for signal, attitude in held.items():
            counted[attitude].append(signal in quotes(reader, text))
    assert mean(counted[0]) <= 0.1
    assert mean(counted[1]) >= 0.65


def test_an_argument_can_imply_a_reason_that_analysis_of_its_subject_does_not(
    reader: TextReader,
) -> None:
    argument = "We should fund night patrols because they protect us from crime and violence."
    [[implied, *_], stated] = reader.reasons([argument, COSTLY])
    assert (implied.signal, implied.quote) == ("caution", argument)
    assert implied.strength < stated[0].strength
    assert quotes(reader, "Crime in the district peaks in the summer months.") == {}


def test_most_held_out_reasons_of_every_signal_are_found(reader: TextReader) -> None:
    examples = read_examples("held_out/reasons")
    found = [set(quotes(reader, each.text)) for each in examples]
    pairs = zip(examples, found, strict=True)
    right = Counter(signal for each, signals in pairs for signal in each.labels & signals)
    assert right.total() >= 0.75 * sum(len(each.labels) for each in examples)
    assert right.total() >= 0.9 * sum(map(len, found))
    assert min(right[name] for name in NAMES) >= 5


def test_each_reason_is_quoted_without_what_surrounds_it(reader: TextReader) -> None:
    text = f"Hi all! 🎉\n- {COSTLY}\n2. {PROMISED} https://example.org"
    assert quotes(reader, text) == {"thrift": COSTLY, "principle": PROMISED}


def test_a_rationale_wrapped_in_quotation_marks_is_the_writers_own(reader: TextReader) -> None:
    assert quotes(reader, f'"{COSTLY}"') == {"thrift": COSTLY}


def test_one_sentence_can_give_two_reasons(reader: TextReader) -> None:
    assert set(quotes(reader, "The coach is both cheaper and safer.")) == {"thrift", "caution"}


def test_only_the_three_strongest_reasons_are_kept(reader: TextReader) -> None:
    text = (
        f"{COSTLY} {PROMISED} It is unfair to the juniors. It is too dangerous. It is overpriced."
    )
    [reasons] = reader.reasons([text])
    apart = reader.reasons([f"{sentence}." for sentence in text[:-1].split(". ")])
    best = {each.signal: each.strength for each in sorted(chain(*apart), key=lambda r: r.strength)}
    assert len(best) > 3
    assert [reason.signal for reason in reasons] == sorted(best, key=best.get, reverse=True)[:3]


@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("thrift", "lovely people, sunny spot, tiny budget, see you there"),
        ("thrift", "ok by me, the fee is way too expensve tbh"),
        ("evidence", "Great poster and they have a solid track record so have fun everyone!"),
        ("transparency", "cool idea but no details on what the funds are for"),
    ],
)
def test_a_terse_reason_amid_chatter_is_found(reader: TextReader, signal: str, text: str) -> None:
    assert signal in quotes(reader, text)


def test_a_run_on_sentence_is_quoted_in_part(reader: TextReader) -> None:
    text = "we met at the hall and walked down to the harbour, " * 8 + "but it is too expensive"
    quote = quotes(reader, text)["thrift"]
    assert quote.endswith("it is too expensive")
    assert len(quote.split()) <= 40


def test_work_is_bounded_and_not_repeated_for_each_text() -> None:
    embedder = RecordingEmbedder()
    long = " ".join(f"We visited room {number} today." for number in range(600)) + f" {COSTLY}"
    found = TextReader(embedder).reasons([long, COSTLY, f"Hello there. {COSTLY}"])
    assert [[reason.signal for reason in reasons] for reasons in found] == [["thrift"]] * 3
    # Sixty passages of the long text, the greeting, and the reason again for the voice model.
    assert len(embedder.seen) == 60 + 1 + 1


def test_a_text_reads_the_same_in_any_company(reader: TextReader) -> None:
    assert reader.reasons([PROMISED, COSTLY, "gm"])[1] == reader.reasons([COSTLY])[0]


def test_no_texts_give_no_results(reader: TextReader) -> None:
    assert reader.reasons([]) == reader.stances([]) == reader.topics([]) == []
    assert reader.scores([]).shape == (0, 12)


def test_reference_shares_leave_no_signal_out() -> None:
    shares = reference_shares()
    assert shares.shape == (12,)
    assert shares.sum() == pytest.approx(1)
    assert shares.min() >= 1 / 24


PIECES = [
    COSTLY,
    PROMISED,
    "too risky",
    "cost is no concern",
    "\n",
    "\r\n",
    "> ",
    '"',
    ", but ",
    " ",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12).map("".join))
def test_quotes_are_always_verbatim_spans(reader: TextReader, text: str) -> None:
    [reasons] = reader.reasons([text])
    assert len({reason.signal for reason in reasons}) == len(reasons) <= 3
    for signal, quote, strength in reasons:
        assert signal in NAMES
        assert quote in own_words(text)
        assert quote == quote.strip() != ""
        assert 0 < strength <= 1
