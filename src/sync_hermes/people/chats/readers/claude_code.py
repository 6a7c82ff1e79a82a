"""Reads Claude Code's transcripts: a file of JSON Lines for each session."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from sync_hermes.people.chats.models import Chat, Turn
from sync_hermes.people.chats.readers.archive import Archive
from sync_hermes.people.chats.readers.fields import kept_branch, seconds_of, text_of

NAME = re.compile(r".*\.jsonl")

_LONGEST_LINE = 4_000_000  # A longer record holds an image or a tool's output.
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_BY_A_PROGRAM = ("sdk-py", "sdk-ts")
# Claude Code puts pastes, shell commands, their output and its own notes into the person's turn,
# each in a tag whose name has a hyphen or an underscore. A tag within a line is the person's own.
_TAGGED = re.compile(
    r"(?:^[ \t]*|(?<=>)|(?=<pasted_))<([a-z]+[-_][a-z_-]+)\b[^<>]*>.*?(?:</\1\b[^<>]*>|\Z)",
    re.DOTALL | re.MULTILINE,
)


def default_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def projects_at(path: Path) -> Path | None:
    """Returns the folder of transcripts, if `path` is Claude Code's own folder."""
    projects = path / "projects"
    return projects if any(projects.glob("*/*.jsonl")) else None


def is_transcript(archive: Archive) -> bool:
    with archive.open_text(archive.names[0]) as file:
        match next(_records_in(file), None):
            case {"type": str()}:
                return True
    return False


def chats_in(archive: Archive, names: Sequence[str], left_out: Counter[str]) -> Iterator[Chat]:
    for _, records in groupby(archive.read_each(names, _records_in), itemgetter(0)):
        nodes: dict[str, tuple[object, Turn | None]] = {}
        last = None
        for _, record in records:
            match record:
                case {"isSidechain": True}:  # A subagent's prompts are the assistant's words.
                    pass
                case {"uuid": str(id_)} if id_ not in nodes:
                    parent = record.get("logicalParentUuid") or record.get("parentUuid", last)
                    # A parent is missing where its line was damaged or too long.
                    parent = parent if parent is None or str(parent) in nodes else last
                    nodes[id_], last = (parent, _turn_of(record)), id_
                case None:
                    left_out["damaged or oversized lines"] += 1
        if nodes:
            yield list(filter(None, kept_branch(nodes, last)))


def _records_in(file: IO[str]) -> Iterator[object]:
    """Yields None for a line that cannot be parsed, as the last one of a running session."""
    while line := file.readline(_LONGEST_LINE):
        try:
            if line.strip():
                yield json.loads(line)
        except (ValueError, RecursionError):
            while line and not line.endswith("\n"):
                line = file.readline(_LONGEST_LINE)
            yield None


def _turn_of(record: Mapping[str, Any]) -> Turn | None:
    at = seconds_of(record.get("timestamp"))
    match record:
        case {"type": "assistant", "message": {"content": content}}:
            return Turn(False, text, at) if (text := text_of(content)) else None
        case {"origin": {"kind": kind}} if kind != "human":
            return None
        case {"type": "user", "message": {"content": content}}:
            if any(map(record.get, _NOT_TYPED)) or record.get("entrypoint") in _BY_A_PROGRAM:
                return None
            typed = _TAGGED.sub("\n\n", text_of(content)).strip()
            return Turn(True, typed, at) if typed else None
    return None
