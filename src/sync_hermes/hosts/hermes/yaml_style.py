"""Writes YAML back the way that it was written: indents, quotes, comments and blank lines."""

import io
import re
from collections import Counter
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter


def styled_like(text: str) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.explicit_start = bool(re.search(r"^---[ \t]*$", text, re.MULTILINE)) or None
    yaml.width = 100_000
    nested = re.search(r"^\w.*:[ \t]*(?:#.*)?\n(?: *#.*\n)*( +)\w", text, re.MULTILINE)
    listed = re.search(r"^( *)\w.*:[ \t]*(?:#.*)?\n(?: *#.*\n)*( *)- ", text, re.MULTILINE)
    offset = max(0, len(listed[2]) - len(listed[1])) if listed else 2
    yaml.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
    if re.search(r": null\b", text):
        yaml.Representer = _SpellsOutNull
    return yaml


def rewritten(text: str, settings: dict[str, Any]) -> str:
    """Returns `text` updated to hold `settings`, which `styled_like(text)` must have loaded."""
    yaml, stream = styled_like(text), io.StringIO()
    if settings:
        yaml.dump(settings, stream)
    mended = "".join(f"{line}\n" for line in _with_comments_of(text, stream.getvalue()))
    # Inside a block scalar, a line that looks like a comment is content, so check the result.
    return mended if (yaml.load(mended) or {}) == settings else stream.getvalue()


def _with_comments_of(before: str, after: str) -> list[str]:
    """Puts comments and blank lines back where they were.

    ruamel attaches a comment to the setting above it. So it drops the comment with that setting,
    and inserts a new setting between a comment and the line that it describes.
    """
    old, new = before.splitlines(), after.splitlines()
    lost = Counter(filter(_is_comment_or_blank, old)) - Counter(new)
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change in ("delete", "replace"):
            dropped = [line for line in old[start:end] if lost[line] > 0]
            lost -= Counter(dropped)
            lines += dropped
        at = len(lines)
        added = new[new_start:new_end]
        surplus = max(0, len(added) - (end - start))  # Lines that take no old line's place.
        while at and _is_comment_or_blank(lines[at - 1]):
            at -= 1
        lines[at:at] = added[:surplus]
        lines += added[surplus:]
    return lines


def _is_comment_or_blank(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


class _SpellsOutNull(RoundTripRepresenter):
    yaml_representers = {  # noqa: RUF012
        **RoundTripRepresenter.yaml_representers,
        type(None): SafeRepresenter.represent_none,
    }
