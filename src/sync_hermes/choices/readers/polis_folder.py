"""The files of a Polis export, found and read."""

import re
from dataclasses import dataclass
from pathlib import Path

from sync_hermes.choices.readers.columns import header_key
from sync_hermes.choices.readers.decoding import decode
from sync_hermes.choices.readers.delimited import delimited_grid
from sync_hermes.choices.readers.files import opening, read_file
from sync_hermes.choices.readers.header import find_header_with
from sync_hermes.choices.readers.models import ReadOptions, Record
from sync_hermes.choices.readers.table import filled_cells
from sync_hermes.core.errors import Invalid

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


def _find(folder: Path, name: str) -> Path | None:
    """The file of that name, to which a download adds a prefix."""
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
    with opening(path.name):
        text = decode(read_file(path), options.encoding, notes)
        sheet = find_header_with(delimited_grid(text), required)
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
    with opening(summary.name):
        found = _CONVERSATION_URL.search(read_file(summary).decode("utf-8", "replace"))
    return found[1] if found else None
