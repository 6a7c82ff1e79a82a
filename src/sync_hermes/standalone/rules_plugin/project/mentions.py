"""Finds candidate commands in Markdown, with the text around each."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

_LONGEST_LINE = 1_000
_MOST_IN_A_LINE = 12
_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "powershell", "pwsh", "cmd", "text")
_FENCE = re.compile(r"(?:```+|~~~+)\s*(\w*)[^`]*")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_BULLET = re.compile(r"(?:[-*+>]|\d+[.)]) +(?:\[[ x]\] +)?")
_SPAN = re.compile(r"`+([^`]+)`+")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)(?:\s|$)")
_PROMPT = re.compile(r"^[$>%] +")


class Mention(NamedTuple):
    code: str
    before: str  # The text before it on its line or table row, or the comment above it.
    after: str  # The text after it, up to the next piece of code.
    topic: str  # The line that leads into its list or block, or else its heading.
    headings: str = ""
    is_marked: bool = True  # Whether it is formatted as code.


def mentions_in(text: str) -> Iterator[Mention]:
    lines = (line[:_LONGEST_LINE] for line in _unwrapped(text))
    headings: dict[int, str] = {}
    lead = ""
    for line in lines:
        bare = line.strip()
        found: Iterator[Mention] = iter(())
        most: int | None = _MOST_IN_A_LINE
        if heading := _HEADING.fullmatch(bare):
            level = len(heading[1])
            headings = {at: one for at, one in headings.items() if at < level} | {level: heading[2]}
            lead = ""
        elif fence := _FENCE.fullmatch(bare):
            block, most = list(_until(bare[:3], lines)), None
            found = _in_block(block if fence[1].lower() in _SHELLS else [])
        elif bare.startswith("|"):
            found = _in_row(bare)
        else:
            found = _in_line(_BULLET.sub("", bare, 1) if _BULLET.match(bare) else bare)
        topic = lead or (headings[max(headings)] if headings else "")
        within = " / ".join(one for at, one in headings.items() if at > 1 or len(headings) == 1)
        yield from (one._replace(topic=topic, headings=within) for one in islice(found, most))
        if bare and not heading:
            lead = _lead_after(line, lead)


def _unwrapped(text: str) -> list[str]:
    """Returns the lines, with HTML comments removed and wrapped commands and sentences joined."""
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.S)
    text = re.sub(r" ?\\\n[ \t]*", " ", text)
    return re.sub(
        r"(?i)\b(never|not|don't|avoid|run|use|of)\n *(?=`[^`]|run |use )", r"\1 ", text
    ).split("\n")


def _lead_after(line: str, lead: str) -> str:
    bare = line.strip()
    if bare.rstrip("*_").endswith(":") or re.fullmatch(r"\*\*[^*]+\*\*", bare):
        return bare
    if _BULLET.match(lead):  # A bullet introduces only what is indented under it.
        return lead if line[0].isspace() else ""
    return lead if _BULLET.match(bare) or bare.startswith("|") else ""


def _until(fence: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if line.strip().startswith(fence):
            return
        yield line.strip()


def _in_block(lines: list[str]) -> Iterator[Mention]:
    above = entered = ""
    for line in lines:
        code, *comment = (part.strip() for part in _COMMENT.split(_PROMPT.sub("", line), 1))
        if not code:
            above = "".join(comment)
        elif re.fullmatch(r"cd \S+", code):
            entered = "" if code.startswith(("cd ..", "cd -")) else f"{code} && "
        elif re.match(r"[A-Z][A-Za-z -]{2,20}: ", code):
            yield from _in_line(code)
        else:
            code = code if code.startswith("cd ") else entered + code
            yield Mention(code, above, "".join(comment), "")


def _in_row(row: str) -> Iterator[Mention]:
    cells = [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip("|"))]
    for index, cell in enumerate(cells):
        before, after = " ".join(cells[:index]), " ".join(cells[index + 1 :])
        if span := _SPAN.match(cell):
            yield Mention(span[1].strip(), before, f"{cell[span.end() :]} {after}", "")
        elif index == 1 and cell:
            yield Mention(cell, before, after, "", is_marked=False)


def _in_line(line: str) -> Iterator[Mention]:
    spans = list(_SPAN.finditer(line))
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        after = line[span.end() : following.start() + 1 if following else None]
        yield Mention(_PROMPT.sub("", span[1].strip()), line[: span.start()], after, "")
    if not spans and line:
        label, _, rest = line.partition(":") if re.search(r":\**\s", line) else ("", "", line)
        code, *remark = re.split(r" (?:#|-|—|–) | \(", rest.strip("* "), maxsplit=1)
        yield Mention(code.strip(), label, "".join(remark), "", is_marked=False)
