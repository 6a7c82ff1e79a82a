"""Cuts a message into paragraphs, and takes out other people's words and secrets."""

import re
from collections.abc import Callable, Iterator, Sequence

from sync_hermes.core.text import printable
from sync_hermes.standalone.shared import secrets
from sync_hermes.standalone.shared.secrets.randomness import looks_random

GAP = "[…]"
PARAGRAPH_CHARACTERS = 700  # About as much as the embedder reads.

Span = tuple[int, int]

_START, _END = 12_000, 2_000  # The middle of a longer message is a pasted document.
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
# A blockquote, or a line of code. A line such as ">50% agreed" is neither.
_NOT_PROSE = re.compile(r"^(?:[ \t]*>(?![=\d])|(?: {4}|\t)+[^\s*-]).*", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n(?:[ \t\r]*\n|(?<=:\n)|(?<=:\r\n))")
_SENTENCE_END = re.compile(
    r"(?:(?<=[.!?…])|(?<=[.!?][\"”]))(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!\bSt\.)(?<!\bMrs\.)\s+"
    r"|(?<=[。！？])|(?<![a-z,])\n|\n(?![a-z])"  # A line that was only wrapped ends no sentence.
)
_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|\s+[-–—]+\s+|—|\s+(?=(?:because|since|but|so)\s)", re.I)
# Five words or more in quotation marks are someone's words. The last may have been cut off.
_QUOTATION = re.compile(
    r"""(?<!\w)["“„«](?=\S)(?:[^\s"“”«»]+\s+){4,}[^"“”«»]*(?:["“”»]|\Z)
      | (?<!\w)['‘](?=\w)
        (?:(?:[^\s'‘’]|(?<=\w)['’](?=\w))+\s+){4,}(?:[^\s'‘’]|['’](?=\w))*['’](?!\w)""",
    re.VERBOSE,
)
# The operating rules find credentials in code. In prose they are also written out like this.
_PASSWORD = r"(?:pass(?:word|wd|code|phrase)|pwd?|seed\ phrase)"
_SECRET_IN_PROSE = re.compile(
    rf"""(?<![a-z]) (?:
        # A word for a secret, and then a value that mixes letters and digits.
        (?:{_PASSWORD}|pass|login|token|secret|(?:api|access)\ key)
            (?![a-z]) [^.\n]{{0,30}}? (?<!\w) (?=\S*\d) (?=\S*[a-z]) [^\s,.;]{{7}}
        # A password may be any words, so announcing one is enough.
        | {_PASSWORD} (?:\ (?:for|of|on)\ [^.\n]{{1,25}}?)?
            (?:\ (?:is|was|as|to)\b | \W{{0,2}}[:=])
        | pass=
        | (?:pin|cvv|{_PASSWORD}) (?:\b[^.\n]{{0,30}}\b(?:is|was|as|to))?
            \W{{1,3}} \d{{3,}} (?!\.?\d)
    )
    # As many digits as a card's, an account's or a phone's number has, unless they are a date.
    | (?<![\d-]) (?!\d{{4}}-\d\d-\d\d\b) -?(?:\d[ -]?){{9}}""",
    re.IGNORECASE | re.VERBOSE,
)
_TOKEN = re.compile(r"[\w+/=-]{16,}", re.ASCII)
_ECHOED_CHARACTERS = 30
_EMPHASIS = re.compile(r"[*_`]")  # A reply has it as Markdown, and a copy from the screen has not.


def paragraphs_of(message: str) -> list[str]:
    """Returns the paragraphs, with `GAP` for each block of code or quoted lines."""
    message = message.replace("\N{NO-BREAK SPACE}", " ")
    if len(message) <= PARAGRAPH_CHARACTERS and not any(mark in message for mark in '\n>`"'):
        return [message]
    message = _FENCED.sub(f"\n\n{GAP}\n\n", message)
    if len(message) > _START + _END:
        message = f"{message[:_START]}\n\n{GAP}\n\n{message[-_END:]}"
    parts = _PARAGRAPH_END.split(_NOT_PROSE.sub(f"\n{GAP}\n", message))
    return [piece for part in map(str.strip, parts) if part for piece in _short_pieces(part)]


def without_echoes(paragraph: str, replies: Sequence[str]) -> str:
    """Puts `GAP` for each sentence that the person copied from one of the assistant's replies."""
    shown = _EMPHASIS.sub("", "\n".join(replies))

    def is_echo(start: int, end: int) -> bool:
        sentence = _EMPHASIS.sub("", paragraph[start:end]).rstrip(".!")
        return len(sentence) >= _ECHOED_CHARACTERS and sentence in shown

    return _with_gaps(paragraph, is_echo) if replies else paragraph


def without_quotes_and_secrets(paragraph: str) -> str:
    """Puts `GAP` for each sentence that holds a quotation or a secret."""
    paragraph = printable(paragraph.encode(errors="ignore").decode())  # Drops half an emoji too.
    found = [finding[:2] for finding in secrets.findings(paragraph)]
    found += [one.span() for one in _QUOTATION.finditer(paragraph)]
    found += [one.span() for one in _SECRET_IN_PROSE.finditer(paragraph)]
    found += [one.span() for one in _TOKEN.finditer(paragraph) if looks_random(one[0])]
    return _with_gaps(paragraph, lambda start, end: any(start < b and a < end for a, b in found))


def sentences_of(text: str) -> list[Span]:
    """The sentences between the gaps."""
    runs = _between(re.compile(re.escape(GAP)), text, (0, len(text)))
    return [span for run in runs for span in _between(_SENTENCE_END, text, run)]


def clauses_of(text: str, sentence: Span) -> list[Span]:
    return _between(_CLAUSE_END, text, sentence)


def _with_gaps(text: str, must_go: Callable[[int, int], bool]) -> str:
    for start, end in reversed(_between(_SENTENCE_END, text, (0, len(text)))):
        if must_go(start, end):
            text = text[:start] + GAP + text[end:]
    return text


def _between(joint: re.Pattern[str], text: str, within: Span) -> list[Span]:
    cuts = [edge for one in joint.finditer(text, *within) for edge in one.span()]
    edges = [within[0], *cuts, within[1]]
    spans = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if piece := text[start:end].strip():
            start = text.index(piece, start)
            spans.append((start, start + len(piece)))
    return spans


def _short_pieces(paragraph: str) -> Iterator[str]:
    """Cuts a long paragraph after a sentence where it can."""
    start = 0
    while len(paragraph) - start > PARAGRAPH_CHARACTERS:
        limit = start + PARAGRAPH_CHARACTERS
        cuts = (paragraph.rfind(end, start, limit) + 1 for end in (". ", "\n", "。", " "))
        cut = next((one for one in cuts if one > start + PARAGRAPH_CHARACTERS // 3), limit)
        yield paragraph[start:cut].strip()
        start = cut
    yield paragraph[start:].strip()
