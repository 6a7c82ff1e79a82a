"""A file's lines, numbered as an editor shows them."""

import re
from typing import NamedTuple

from sync_hermes.core.text import printable
from sync_hermes.teams.decisions.transcripts.limits import MAX_LINES, MAX_SPEECH, check_limit

# Teams does not pad with zeros: 0:1:4.140.
TIME = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
BARE_TIME = re.compile(rf"(?:#++ )?[\[(]?{TIME}[\])]?")

# Pasted text has no-break spaces, and characters that end a line in Python but not in an editor.
_ODD_SPACE = re.compile(r"[^\S\n\t ]")
_MARKDOWN = re.compile(
    r"""
    (?<![\w*]) \*\* ([^*]{1,300}+) \*\*                                 # Bold
    | \[ ([^\[\]]{1,300}+) \] \( (?:\#|https://fathom\.video/) [^\s()\[]*+ \)  # A link to a moment
    | \\ ([-!.\#+=_&()\[\]])                                            # An escape
    | \ \{\# [\d:]++ \}                                                 # An anchor
    """,
    re.VERBOSE,
)


class Line(NamedTuple):
    number: int
    text: str  # Never blank.
    after_gap: bool  # Whether it starts the file or a paragraph, or follows a blank line.


def lines_of(text: str) -> list[Line]:
    check_limit(text.count("\n"), MAX_LINES, "lines")
    lines = []
    after_gap = True
    for number, raw in enumerate(text.split("\n"), 1):
        check_limit(len(raw), MAX_SPEECH, "characters in a line")
        if plain := _without_markdown(printable(_ODD_SPACE.sub(" ", raw))).strip():
            lines.append(Line(number, plain, after_gap))
        after_gap = not plain
    return lines


def _without_markdown(text: str) -> str:
    def inside(found: re.Match[str]) -> str:
        return found[1] or found[2] or found[3] or ""

    # Twice, for a link or an escape within bold text.
    return _MARKDOWN.sub(inside, _MARKDOWN.sub(inside, text))
