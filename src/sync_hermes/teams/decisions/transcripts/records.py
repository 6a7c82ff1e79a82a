"""JSON with a record for each utterance: Fathom, Fireflies, Granola, Whisper and their like."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.teams.decisions.models import Transcript, Utterance
from sync_hermes.teams.decisions.transcripts.formats import refusal
from sync_hermes.teams.decisions.transcripts.header import date_in
from sync_hermes.teams.decisions.transcripts.limits import (
    MAX_JSON_CONTAINERS,
    MAX_JSON_DEPTH,
    MAX_JSON_VALUES,
    check_limit,
)
from sync_hermes.teams.decisions.transcripts.utterances import clean, cleaned, grouped_by_speaker

Record = dict[str, Any]

# A string's closing quote is optional, so that a cut-off string is scanned only once.
_TOKEN = re.compile(
    r'(?P<text>"text"\s*+:)|"(?:[^"\\]++|\\.)*+"?'
    r"|(?P<open>[\[{])|(?P<close>[\]}])|(?P<comma>,)"
)
_LINE = "\0line"
_LISTS = ("transcript", "sentences", "segments", "utterances", "transcription")
_SIGNS_OF_SPEECH = {"speaker", "speaker_name", "start", "start_time", "timestamps"}
_DATES = ("recording_start_time", "scheduled_start_time", "dateString", "date", "created_at")
_GRANOLA_VOICES = {"microphone": "Me", "speaker": "Them", "system": "Them"}


def from_fathom(items: list[dict[str, Any]]) -> list[Utterance]:
    """The utterances of the `transcript` array that Fathom's API and webhooks send."""
    return cleaned(grouped_by_speaker(_utterances(items)))


def read_json(text: str) -> Transcript:
    meeting = _meeting(_parse(text))
    lists = [meeting[key] for key in _LISTS if isinstance(meeting.get(key), list)]
    records: list[Record] = next(filter(None, lists), [])
    first = _record(records[0]) if records else {}
    if records:
        is_transcript = not _SIGNS_OF_SPEECH.isdisjoint(first) and any(
            "text" in _record(record) for record in records
        )
    else:
        is_transcript = any(meeting.get(key, "absent") in (None, []) for key in _LISTS)
    if not is_transcript:
        raise refusal("JSON that holds no transcript")
    title = _string(meeting.get("title")) or _string(meeting.get("meeting_title"))
    # The other tools' records differ from Fathom's only in where they keep the speaker.
    return Transcript(from_fathom(records), _layout(meeting, first), title, _held_on(meeting))


def _parse(text: str) -> object:
    try:
        return json.loads(_with_line_numbers(text), strict=False)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise refusal("JSON Lines, or JSON with something after it") from None
        raise refusal(
            f"JSON that is damaged or cut off at line {error.lineno}", "Export it again."
        ) from None
    except ValueError:  # A number with thousands of digits.
        raise refusal("JSON that holds no transcript") from None


def _with_line_numbers(text: str) -> str:
    """Inserts a line number beside each "text" key, since the JSON parser reports no positions."""
    is_one_line = "\n" not in text.strip()
    pieces = []
    depth = containers = values = copied = 0
    line = 1
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "open":
            depth, containers = depth + 1, containers + 1
            check_limit(depth, MAX_JSON_DEPTH, "levels of nesting")
            check_limit(containers, MAX_JSON_CONTAINERS, "JSON objects and arrays")
        elif token.lastgroup == "comma":
            check_limit(values := values + 1, MAX_JSON_VALUES, "JSON values")
        elif token.lastgroup == "close" and (depth := depth - 1) <= 0:
            break
        elif token.lastgroup == "text" and not is_one_line:
            before = text[copied : token.start()]
            line += before.count("\n")
            pieces.append(f"{before}{json.dumps(_LINE)}:{line},")
            copied = token.start()
    return "".join([*pieces, text[copied:]])


def _meeting(document: object) -> Record:
    """Returns the object that holds the records, from inside any wrapper that an API added."""
    if isinstance(document, list):
        if not document or _record(document[0]).keys().isdisjoint(_LISTS):
            return {"transcript": document} if document else {}
        if len(document) > 1:
            raise refusal("a list of several meetings", "Give one meeting at a time.")
        return _meeting(document[0])
    outer = _record(document)
    for key in ("data", "items", "transcripts"):
        if outer.keys().isdisjoint(_LISTS) and isinstance(outer.get(key), dict | list):
            return _meeting(outer[key])
    return outer | _record(outer.get("transcript"))


def _layout(meeting: Record, first: Record) -> str:
    speaker = _record(first.get("speaker"))
    if "display_name" in speaker or "recording_id" in meeting:
        return "Fathom JSON"
    if "source" in speaker:
        return "Granola JSON"
    if "sentences" in meeting or "speaker_name" in first:
        return "Fireflies JSON"
    return "Whisper JSON" if "segments" in meeting else "JSON"


def _utterances(records: Sequence[object]) -> Iterator[Utterance]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict) or not isinstance(record.get("text", 0), str | None):
            raise Invalid(f"record {number} of the transcript has no text. Export it again.")
        line = record.get(_LINE)
        address = _record(record.get("speaker")).get("matched_calendar_invitee_email")
        yield Utterance(
            _speaker(record),
            record["text"] or "",
            line if isinstance(line, int) and line > 0 else number,
            _string(address),
        )


def _speaker(record: Record) -> str | None:
    speaker = record.get("speaker_name") or record.get("speaker")
    if isinstance(speaker, dict):
        names = (_string(speaker.get(key)) for key in ("display_name", "name", "diarization_label"))
        return next(filter(None, names), _GRANOLA_VOICES.get(str(speaker.get("source"))))
    return f"Speaker {speaker}" if isinstance(speaker, int) else _string(speaker)


def _held_on(meeting: Record) -> date | None:
    fields = _record(meeting.get("calendar_event")) | meeting
    for value in map(fields.get, _DATES):
        if isinstance(value, str) and (day := date_in(value[:40])):
            return day
        if isinstance(value, int | float) and value > 1e11:  # Fireflies counts milliseconds.
            with suppress(ValueError, OverflowError, OSError):
                return datetime.fromtimestamp(value / 1_000, UTC).date()
    return None


def _record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _string(value: object) -> str | None:
    return (clean(value) or None) if isinstance(value, str) else None
