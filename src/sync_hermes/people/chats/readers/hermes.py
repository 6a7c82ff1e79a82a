"""Reads Hermes's `state.db`, in which others may have spoken too, through its gateway."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.input_files import past_limit
from sync_hermes.core.progress import Progress
from sync_hermes.people.chats.models import Chat, Turn
from sync_hermes.people.chats.readers.fields import seconds_of, text_of
from sync_hermes.standalone.shared.audience import AT_THE_KEYBOARD
from sync_hermes.standalone.shared.installation import Installation

FILE_NAME = "state.db"

_PLUGIN = "plugins/sync-hermes"
_MESSAGES = (
    "SELECT * FROM messages WHERE session_id = ? AND role IN ('user', 'assistant') ORDER BY id"
)
_LONGEST_MESSAGE = 64_000_000  # In bytes, with its images.
_AS_JSON = "\x00json:"  # Hermes puts this before a message that has images.
# Hermes opens a turn with a note in brackets for a reply, a skill, a summary, or a speaker's name.
# The person's own words follow only the first three kinds below.
_NOTE = re.compile(r"\[(?:Replying to|System note|Triggering message).*?\]\n\n", re.DOTALL)
_NEW_MESSAGE = "\n\n[New message]\n"  # What others said in the channel comes before it.
_ATTACHED = "\n--- Attached Context ---"


def database_at(path: Path) -> Path | None:
    database = path / FILE_NAME if path.is_dir() else path
    if not database.is_file():
        return None
    with database.open("rb") as file:
        return database if file.read(15) == b"SQLite format 3" else None


def chats_in(
    database: Path, speakers: Collection[str], left_out: Counter[str], progress: Progress
) -> Iterator[Chat]:
    owners = {*speakers, *Installation.read(database.parent / _PLUGIN).owners}
    try:
        with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_MESSAGE)
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            [(total,)] = db.execute("SELECT count(*) FROM sessions")
            for done, row in enumerate(db.execute("SELECT * FROM sessions")):
                progress("Reading chats", done, total)
                if _is_own(session := dict(row), owners):
                    turns = (_turn_of(dict(one)) for one in db.execute(_MESSAGES, [session["id"]]))
                    yield list(filter(None, turns))
                elif session.get("user_id"):
                    left_out["gateway chats not known to be yours alone (see --speaker)"] += 1
    except sqlite3.DataError:
        raise past_limit(_LONGEST_MESSAGE, "bytes in one message", "Delete its session.") from None
    except (sqlite3.Error, KeyError) as error:
        raise Invalid(f"it is damaged, or is not Hermes's {FILE_NAME} ({error}).") from None


def _is_own(session: Mapping[str, Any], owners: Collection[str]) -> bool:
    """Whether the person typed all its prompts. A job's or a subagent's are not theirs."""
    platform, sender = session["source"], session.get("user_id")
    if "_delegate_from" in str(session.get("model_config")):
        return False
    if platform in AT_THE_KEYBOARD:
        return True
    key = str(session.get("session_key"))
    is_direct = session.get("chat_type") == "dm" or f":{platform}:dm:" in key
    if platform == "slack":  # Hermes calls group messages "dm" too. Their ids do not start with D.
        is_direct &= str(session.get("chat_id")).startswith("D")
    if f"{platform}:{sender}" in owners:
        return is_direct or key.endswith(f":{sender}")  # A group gives each sender a session.
    return platform in owners and is_direct


def _turn_of(message: Mapping[str, Any]) -> Turn | None:
    was_undone = message.get("active") == 0 and not message.get("compacted")
    if was_undone or message.get("observed") or not isinstance(text := message["content"], str):
        return None
    if text.startswith(_AS_JSON):
        try:
            text = text_of(json.loads(text.removeprefix(_AS_JSON)))
        except (ValueError, RecursionError):
            return None
    if is_own := message["role"] == "user":
        text = text.rpartition(_NEW_MESSAGE)[2].partition(_ATTACHED)[0]
        while note := _NOTE.match(text):
            text = text[note.end() :]
    if not text or text.startswith("["):
        return None
    return Turn(is_own, text, seconds_of(message["timestamp"]))
