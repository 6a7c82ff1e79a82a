"""A Polis export as records: a statement is a scenario, and a vote is a choice."""

import hashlib
from collections import Counter
from collections.abc import Iterator

from sync_hermes.choices.readers.cells import as_label, quoted
from sync_hermes.choices.readers.models import Record
from sync_hermes.choices.readers.polis_folder import VOTE_COLUMNS, PolisExport
from sync_hermes.core.errors import Invalid

_OPTIONS = ("Agree", "Disagree", "Pass")
_VOTES = {"1": "Agree", "-1": "Disagree", "0": "Pass"}
_REVERSED_VOTES = {"-1": "Agree", "1": "Disagree", "0": "Pass"}


def polis_records(export: PolisExport, notes: list[str]) -> Iterator[Record]:
    """Every vote, with its line in votes.csv. A moderator hiding a statement undoes no vote."""
    votes = export.votes
    comments = {_text(row, "comment-id"): row for row in export.comments if not row.fault}
    conversation = export.conversation or _id_from_first_statement(comments)
    notes.append(f"Read as the Polis conversation {conversation}.")
    choices = _VOTES
    if _signs_are_reversed(votes, comments):
        choices = _REVERSED_VOTES
        notes.append("Read -1 as Agree, since the totals in comments.csv count it so.")
    for vote in votes:
        yield _record(vote, comments, conversation, choices)


def _record(
    vote: Record, comments: dict[str, Record], conversation: str, choices: dict[str, str]
) -> Record:
    statement, voter, value = (_text(vote, column) for column in VOTE_COLUMNS)
    if vote.fault or not voter:
        return Record(vote.line, {}, vote.fault or "voter-id is empty")
    if value not in choices:
        return Record(vote.line, {}, f"vote: {quoted(value)} is not 1, -1 or 0")
    if statement not in comments:
        return Record(vote.line, {}, f"comments.csv has no readable statement {quoted(statement)}")
    cells: dict[str, object] = {
        "person": f"{conversation}-{voter}",
        "scenario": f"{conversation}-s{statement}",
        "question": _text(comments[statement], "comment-body"),
        "options": _OPTIONS,
        "choice": choices[value],
    }
    if timestamp := _text(vote, "timestamp"):
        cells["decided_at"] = timestamp
    return Record(vote.line, cells)


def _signs_are_reversed(votes: list[Record], comments: dict[str, Record]) -> bool:
    """Exports write Agree as 1, but a dump of Polis's own database has it as -1."""
    counts = Counter((_text(vote, "comment-id"), _text(vote, "vote")) for vote in votes)
    accord = 0
    for statement, comment in comments.items():
        totals = _text(comment, "agrees"), _text(comment, "disagrees")
        if all(total.isdecimal() and len(total) < 10 for total in totals):
            lead = counts[statement, "1"] - counts[statement, "-1"]
            accord += lead * (int(totals[0]) - int(totals[1]))
    return accord < 0


def _id_from_first_statement(comments: dict[str, Record]) -> str:
    """The same in a later export of the conversation, and whatever its folder is called."""
    first = min(comments, key=lambda statement: (len(statement), statement), default=None)
    if first is None:
        raise Invalid("comments.csv holds no statements. Export the conversation again.")
    seed = _text(comments[first], "timestamp") + _text(comments[first], "comment-body")
    return "polis-" + hashlib.sha256(seed.encode()).hexdigest()[:8]


def _text(record: Record, column: str) -> str:
    return as_label(record.cells.get(column))
