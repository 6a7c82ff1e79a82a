"""Strips markup and quotations from a rationale, leaving the person's own words."""

import html
import re
from html.parser import HTMLParser

_SKIPPED_ELEMENTS = frozenset({"blockquote", "q", "script", "style", "head"})
_BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "dd", "details", "div", "dl", "dt",
    "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html",
    "li", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead",
    "tr", "ul",
})  # fmt: skip
_INLINE = frozenset({
    "a", "abbr", "b", "big", "center", "cite", "code", "del", "em", "font", "i", "img", "ins",
    "kbd", "link", "mark", "meta", "o:p", "s", "small", "span", "strike", "strong", "sub", "sup",
    "title", "tt", "u", "wbr",
})  # fmt: skip
_ELEMENTS = _SKIPPED_ELEMENTS | _BLOCKS | _INLINE

# A whole tag or comment, a whole entity, or else a lone "<" or "&". Attributes must give a value,
# so that "a<b and c>d" stays a comparison.
_MARKUP = re.compile(
    r"</?(?P<element>[a-z][a-z0-9:]*)(?:\s(?=[^<>]*=)[^<>]*|\s*/?)>"
    r"|(?P<comment><!(?:--[^<>]*--|doctype[^<>]*)>)"
    r"|(?P<entity>&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});)"
    r"|[<&]",
    re.IGNORECASE,
)
# Markdown's quotation. A line such as ">50% agreed" is a figure, and stays.
_QUOTED_LINE = re.compile(r"^[ \t]*>(?!=|[$€£]?\d).*\n?", re.MULTILINE)


def own_words(rationale: str) -> str:
    """Removes tags, blockquotes and lines that start with `>`, and decodes entities.

    Plain text comes back unchanged, even if it holds "R&D" or "List<String>".
    """
    text = _without_markup(rationale) if "<" in rationale or "&" in rationale else rationale
    if ">" in text:
        text = _QUOTED_LINE.sub("\n", text)
    return rationale if text == rationale else text.strip()


def _without_markup(text: str) -> str:
    if not any(_is_tag(match) for match in _MARKUP.finditer(text)):
        return _MARKUP.sub(lambda match: _decoded(match) if match["entity"] else match[0], text)
    parser = _Prose()
    # The parser is given whole tags only: on unclosed ones it takes quadratic time and loses words.
    parser.feed(_MARKUP.sub(_well_formed, text))
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.pieces).splitlines())
    return "\n".join(filter(None, lines))


def _is_tag(match: re.Match[str]) -> bool:
    return bool(match["comment"]) or (match["element"] or "").lower() in _ELEMENTS


def _decoded(entity: re.Match[str]) -> str:
    # A name that is no entity may start with one, as "&notes;" does with "&not".
    decoded = html.unescape(entity[0])
    return decoded if len(decoded) <= 2 else entity[0]


def _well_formed(match: re.Match[str]) -> str:
    if not _is_tag(match):
        return html.escape(_decoded(match) if match["entity"] else match[0])
    if match["comment"]:
        return ""
    return f"<{'/' * match[0].startswith('</')}{match['element']}>"


class _Prose(HTMLParser):
    """Collects the text, with a line for each block."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._quoting = 0  # How many quotation, script, style or head elements are open.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._quoting += tag in _SKIPPED_ELEMENTS
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._quoting = max(0, self._quoting - (tag in _SKIPPED_ELEMENTS))
        self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._quoting:
            self.pieces.append(data)

    def _break_at(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")
