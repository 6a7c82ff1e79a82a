"""Writes the decision log as CSV or Markdown, escaped so that no text is a formula or markup."""

import re
from collections.abc import Iterator, Sequence

from sync_hermes.api.decisions import Decision, Part, Standing
from sync_hermes.core.csv_export import safe_csv
from sync_hermes.core.text import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>#|!&~]|(?<=\w):(?=//)")


def as_csv(decisions: Sequence[Decision]) -> str:
    rows = ((one.id, one.text, *_values(one)) for one in decisions)
    return safe_csv(["id", "decision", *_FIELDS], rows)


def as_markdown(team: str, decisions: Sequence[Decision]) -> str:
    lines = [f"# Decisions of {_escaped(team)}"]
    for one in decisions:
        lines += ["", f"## {one.id}. {_escaped(one.text)}", ""]
        for name, value in zip(_FIELDS, _values(one), strict=True):
            if value and value != Standing.CONFIRMED:
                lines.append(f"- {name.replace('_', ' ').capitalize()}: {_escaped(value)}")
    return "\n".join(lines) + "\n"


_FIELDS = (
    "date",
    "standing",
    "category",
    "rationale",
    "alternatives",
    "owner",
    "due",
    "proposed_by",
    "supported_by",
    "objected_by",
    "source",
    "quote",
    "outcome",
    "outcome_note",
    "superseded_by",
)


def _values(one: Decision) -> Iterator[str]:
    def who(part: Part) -> str:
        return " | ".join(p.person or p.name for p in one.participants if p.part is part)

    values = (
        one.decided_on,
        one.standing,
        one.category,
        one.rationale,
        " | ".join(one.alternatives),
        one.owner,
        one.due_on,
        *map(who, (Part.PROPOSED, Part.SUPPORTED, Part.OBJECTED)),
        one.source,
        one.quote,
        one.outcome and one.outcome.outcome,
        one.outcome and one.outcome.note,
        one.superseded_by,
    )
    return (str(value or "") for value in values)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
