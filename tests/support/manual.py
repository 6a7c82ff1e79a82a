"""Reads the manual's pages: their code blocks, code spans, links and headings."""

import re
import shlex
from contextlib import suppress
from functools import cache

from markdown_it import MarkdownIt

from tests.needs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def _tokens(text):
    top = MarkdownIt("commonmark").enable("table").parse(text)
    return [token for parent in top for token in (parent, *(parent.children or ()))]


def blocks_in(text, language):
    return [it.content for it in _tokens(text) if it.type == "fence" and it.info == language]


def blocks(page, language):
    """The code blocks in that language, of a page given by its path in the repository."""
    return blocks_in((ROOT / page).read_text("utf-8"), language)


def lines_of(block):
    """The commands of a shell block, each on one line and without its comment."""
    commands, unfinished = [], ""
    for line in block.replace("\\\n", " ").splitlines():
        unfinished += " " + re.sub(r"(^|\s+)# .*", "", line).strip()
        with suppress(ValueError):  # A quote is still open, so the command goes on.
            if shlex.split(unfinished):
                commands.append(unfinished.strip())
            unfinished = ""
    assert not unfinished, f"A quote is never closed: {unfinished}"
    return commands


def spans_in(text):
    return [token.content for token in _tokens(text) if token.type == "code_inline"]


def links_in(text):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in _tokens(text))
    return [target for target in targets if target]


def anchors_in(text):
    """The anchors that GitHub gives to the headings."""
    tokens = _tokens(text)
    headings = (tokens[at + 1].content for at, it in enumerate(tokens) if it.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
