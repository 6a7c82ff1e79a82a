"""Asks the person at the terminal what `import` cannot tell: a column's role, or who a name is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from sync_hermes.core.text import one_line
from sync_hermes.surfaces.cli import output

if TYPE_CHECKING:
    from sync_hermes.api.choices import Lookalike
    from sync_hermes.people.choices.readers import ReadOptions, Unsure


def settle_columns(unsure: "Unsure", options: "ReadOptions") -> "ReadOptions":
    """Asks about the first doubt only, since its answer may settle others."""
    doubt = unsure.doubts[0]
    labels = [f"{answer.label}  ({unsure.flags_for(answer)})" for answer in doubt.answers]
    labels += ["none, since all rows are one person's  (--person)"] * doubt.may_be_one_person
    if not labels:
        raise unsure
    picked = _pick(doubt.question[:1].upper() + doubt.question[1:], labels)
    if picked == len(doubt.answers):
        return replace(options, person=one_line(typer.prompt("Their handle", err=True)))
    return replace(options, columns={**options.columns, **doubt.answers[picked].columns})


def settle_names(lookalikes: Sequence["Lookalike"]) -> dict[str, str]:
    """Returns the handle that each name means, which for someone new is the name itself."""
    names = {}
    for one in lookalikes:
        picked = _pick(f"Who is '{one.name}'?", [*one.may_be, "someone new"])
        names[one.name] = [*one.may_be, one.name][picked]
    return names


def _pick(question: str, labels: Sequence[str]) -> int:
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    output.remark(f"\n{question}")
    for number, label in zip(numbers, labels, strict=True):
        output.remark(f"  {number}  {label}")
    while (typed := typer.prompt("Your answer", err=True).strip()) not in numbers:
        output.remark(f"Type a number from 1 to {len(labels)}.")
    return numbers.index(typed)
