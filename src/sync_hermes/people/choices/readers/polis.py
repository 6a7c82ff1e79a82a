"""Reads a Polis export, in which a statement is a scenario and a vote is a choice."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sync_hermes.core.decoding import decode
from sync_hermes.core.errors import Invalid
from sync_hermes.core.file_formats import plain_text
from sync_hermes.core.grids.cells import as_label, header_key, quoted
from sync_hermes.core.grids.sheets import filled_cells, sheet_with_columns
from sync_hermes.core.ids import sha256_of_text
from sync_hermes.core.input_files import file_errors_prefixed, read_file
from sync_hermes.people.choices.readers.models import ReadOptions, Record

_OPTIONS = ("Agree", "Disagree", "Pass")
_VOTES = {"1": "Agree", "-1": "Disagree", "0": "Pass"}
_REVERSED_VOTES = {"-1": "Agree", "1": "Disagree", "0": "Pass"}

VOTE_COLUMNS = ("comment-id", "voter-id", "vote")
_COMMENT_COLUMNS = ("comment-id", "comment-body")
_MATRIX_COLUMNS = ("participant", "group-id", "n-votes")
_OPTIONAL_COLUMNS = ("timestamp", "agrees", "disagrees")
_CONVERSATION_URL = re.compile(r'^"?url\W+https?://[^\s,;"]+/(\w{1,50})\b', re.MULTILINE)


@dataclass(frozen=True)
class PolisExport:
    votes: list[Record]
    comments: list[Record]
    conversation: str | None


def polis_records(export: PolisExport, notes: list[str]) -> Iterator[Record]:
    """Yields every vote with its line in votes.csv, even on statements that a moderator hid."""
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


def is_polis_file(data: bytes) -> bool:
    first_line = data[:1_000].decode("utf-8", "ignore").partition("\n")[0]
    keys = {header_key(header) for header in re.split(r"[,;\t]", first_line)}
    return keys.isdisjoint({"scenario", "question"}) and any(
        keys.issuperset(map(header_key, columns))
        for columns in (VOTE_COLUMNS, _COMMENT_COLUMNS, _MATRIX_COLUMNS)
    )


def read_polis_folder(folder: Path, options: ReadOptions, notes: list[str]) -> PolisExport:
    votes, comments = _find(folder, "votes.csv"), _find(folder, "comments.csv")
    if votes is None or comments is None:
        raise Invalid(
            f"the folder has no {'comments.csv' if votes else 'votes.csv'}. A Polis export needs "
            "votes.csv and comments.csv in one folder; for other choices, give the file itself."
        )
    return PolisExport(
        _read_table(votes, VOTE_COLUMNS, options, notes),
        _read_table(comments, _COMMENT_COLUMNS, options, notes),
        _conversation_in(_find(folder, "summary.csv")),
    )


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
    """Derives an id that stays the same in later exports, whatever the folder is called."""
    first = min(comments, key=lambda statement: (len(statement), statement), default=None)
    if first is None:
        raise Invalid("comments.csv holds no statements. Export the conversation again.")
    seed = _text(comments[first], "timestamp") + _text(comments[first], "comment-body")
    return "polis-" + sha256_of_text(seed)[:8]


def _text(record: Record, column: str) -> str:
    return as_label(record.cells.get(column))


def _find(folder: Path, name: str) -> Path | None:
    """Finds the file of that name, allowing for the prefix that a download adds."""
    pattern = re.compile(rf"(?!\.)(.*[-_])?{re.escape(name)}", re.IGNORECASE)
    found = [
        path
        for path in folder.iterdir()
        if pattern.fullmatch(path.name) and "participant" not in path.name.lower()
    ]
    if len(found) > 1:
        raise Invalid(f"the folder has more than one {name}. Give each export its own folder.")
    return found[0] if found else None


def _read_table(
    path: Path, required: tuple[str, ...], options: ReadOptions, notes: list[str]
) -> list[Record]:
    with file_errors_prefixed(path.name):
        text = plain_text(decode(read_file(path), options.encoding, notes), "Export it again.")
        sheet = sheet_with_columns(text, required)
        keys = [header_key(header) for header in sheet.headers]
        places = {
            column: keys.index(header_key(column))
            for column in required + _OPTIONAL_COLUMNS
            if header_key(column) in keys
        }
        return [Record(row.line, filled_cells(row, places), row.fault) for row in sheet.rows]


def _conversation_in(summary: Path | None) -> str | None:
    if summary is None:
        return None
    with file_errors_prefixed(summary.name):
        found = _CONVERSATION_URL.search(read_file(summary).decode("utf-8", "replace"))
    return found[1] if found else None
