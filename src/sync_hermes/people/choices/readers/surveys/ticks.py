"""Finds the questions that spread over several columns: one for each box, or one for "Other"."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sync_hermes.core.text import fold
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column

UNTICKED = frozenset({"0", "false", "unchecked"})
_TICKED = frozenset({"1", "true", "x", "✓", "✔", "checked"})
_OPTION_IN_BRACKETS = re.compile(r"(.+?) [(\[]((?:[^()\[\]]|\([^()]*\))+)[)\]]", re.DOTALL)
_LONGEST = 2_000


class Part(NamedTuple):
    """One column of a question. A box has its `option`, and any other column gives its own text."""

    question: str
    option: str | None = None
    is_repeat: bool = False  # The question's first column lists this box already.


def find_parts(columns: Sequence[Column]) -> dict[int, Part]:
    """Returns the part that each such column is, by its position."""
    parts: dict[int, Part] = {}
    for question, group in groupby(columns, key=lambda column: _split(column)[0]):
        parts |= _parts_of(question, list(group))
    for run in _runs_without_a_question([one for one in columns if one.at not in parts]):
        boxes = [column for column in run if not wording.is_other_option(column.header)]
        question = " / ".join(column.header for column in boxes)
        parts |= {column.at: Part(question) for column in run}
        parts |= {column.at: Part(question, column.header) for column in boxes}
    return parts


def _split(column: Column) -> tuple[str, str]:
    """Returns the column's question, and which part of it the column is, if any."""
    heading = column.heading
    if heading.part:
        return heading.question, heading.part
    found = len(heading.text) < _LONGEST and _OPTION_IN_BRACKETS.fullmatch(heading.text)
    if found and _marks(column) <= _TICKED | {fold(found[2])}:
        return found[1], found[2]
    return heading.text, ""


def _parts_of(question: str, group: list[Column]) -> dict[int, Part]:
    labelled = [(column, _split(column)[1]) for column in group]
    whole = [column for column, label in labelled if not label]
    others = [
        c for c, label in labelled if wording.is_other_option(label) and not _is_box(c, label)
    ]
    typed = {column.at for column in others}
    boxes = [
        (column, label)
        for column, label in labelled
        if label and column.at not in typed and not is_comment_on(label)
    ]
    if len(group) < 2 or len(whole) > 1:
        return {}
    if not all(_is_box(column, label) for column, label in boxes):
        return _grid_of_boxes(question, boxes)
    if not (others or any(column.texts for column, _ in boxes)):
        return {}
    listed = set(whole[0].texts) if whole else set()
    is_repeat = bool(listed) and all(_ticked_rows(column) <= listed for column, _ in boxes)
    parts = {column.at: Part(question) for column in (*whole, *others)}
    return parts | {column.at: Part(question, label, is_repeat) for column, label in boxes}


def is_comment_on(label: str) -> bool:
    """Whether this part of a question is a box in which to explain the answer."""
    return wording.is_follow_up(label) or wording.asks_for_remarks(label)


def _grid_of_boxes(question: str, boxes: list[tuple[Column, str]]) -> dict[int, Part]:
    """Reads a grid with a column for each box, labelled `Row - Option`. Each row is a question."""
    parts = {}
    for column, label in boxes:
        row, _, option = label.rpartition(" - ")
        if not (row and _is_box(column, option)):
            return {}
        parts[column.at] = Part(f"{question} - {row}", option)
    return parts


def _runs_without_a_question(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Typeform leaves the question out: each box has its option as header and as value."""
    runs: list[list[Column]] = [[]]
    for column in columns:
        run, header = runs[-1], column.header
        if run and (column.at != run[-1].at + 1 or wording.is_other_option(run[-1].header)):
            runs.append(run := [])
        is_unticked = not column.texts and not wording.has_question_mark(header)
        if (
            _marks(column) == {fold(header)}
            or (run and wording.is_other_option(header))
            or (is_unticked and not (wording.is_bookkeeping(header) or is_comment_on(header)))
        ):
            run.append(column)
    return (run for run in runs if run[1:] and any(_marks(c) == {fold(c.header)} for c in run))


def _is_box(column: Column, label: str) -> bool:
    return {mark.rstrip(".") for mark in _marks(column)} <= _TICKED | {fold(label).rstrip(".")}


def _marks(column: Column) -> set[str]:
    """The column's different values, other than those of an empty box. Of many, only a few."""
    if len(column.counts) > 8:
        return {"many", "values"}
    return set(map(fold, column.counts)) - UNTICKED


def _ticked_rows(column: Column) -> set[int]:
    return {row for row, text in column.texts.items() if text.lower() not in UNTICKED}
