import pytest

from sync_hermes.core.markup import own_words


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  Too risky.\n\nWait a year. ",
        "R&D gets <5% and sales >20%.",
        "Use List<String> if a<b and c>d.",
        "Ask <ana@example.org>, or see https://example.org/?a=1&copy=2&notes;",
        ">50% of us agreed.",
    ],
)
def test_plain_text_is_unchanged(text: str) -> None:
    assert own_words(text) == text


@pytest.mark.parametrize(
    ("rationale", "words"),
    [
        ("<p>It is far <strong>too dear</strong>.</p>", "It is far too dear."),
        ("We can&#39;t pay &pound;5 &amp; tax.", "We can't pay £5 & tax."),
        ("<UL><li>One</li><li class='x'>Two<br/>Three</li></UL>", "One\nTwo\nThree"),
        ("<blockquote>A<blockquote>B</blockquote>C</blockquote><p>No.</p>", "No."),
        ("<p>Mine.</p><blockquote>Never closed", "Mine."),
        ("</blockquote><style>p {}</style><!-- note -->Mine.", "Mine."),
        ("<p>Keep List<String> &lt;b&gt; at R&D, x < 3</p>", "Keep List<String> <b> at R&D, x < 3"),
        ("> It is risky.\n> Very.\nI disagree.", "I disagree."),
        ("&gt; It is risky.\n\nI disagree.", "I disagree."),
        ("<p>&gt; It is risky.</p><p>I disagree.</p>", "I disagree."),
    ],
)
def test_markup_and_quotations_are_left_out(rationale: str, words: str) -> None:
    assert own_words(rationale) == words


def test_unclosed_tags_stay_as_words() -> None:
    unclosed = "<a " * 20_000
    assert own_words(f"<p>{unclosed}") == unclosed.strip()
