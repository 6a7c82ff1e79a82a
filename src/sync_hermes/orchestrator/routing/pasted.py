"""Where a caller's own words end and a pasted transcript begins."""

import re
from typing import NamedTuple

from sync_hermes.core.text import one_line
from sync_hermes.orchestrator.routing.instructions import instructs
from sync_hermes.orchestrator.routing.wording import pattern, plain

HEAD = 4_000  # Characters. A request is looked for no further.

CAPTURE_VERBS = (
    r"(?:capture|captrue|log|record|extract|ingest|import|process|save|store|file|add|upload"
    r"|submit|register|parse|pull|grab|write down)"
)
MEETING = (
    r"(?:transcripts?|meeting|call|notes|minutes|recording|stand-?up|retro|sync|session|fathom"
    r"|conversation|discussion|attach\w+|decisions)"
)

_LABELS = (
    r"(?:team|question|context|request|task|notes?|situation|outcome|decision|title|date|topic"
    r"|goal|constraints?|objective|options?|deadline|user|requester|details|purpose|query|format"
    r"|background|transcript|minutes|reason|subject|from|to|re|for|in|link|url|id|here|please"
    rf"|also|first|second|tag|mark|search|quarter|quick|who|what|my|fathom|{CAPTURE_VERBS})\b"
)
_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\d.,]{0,4}[\])]?"
_NAME = r"[^\W\d][\w.'-]{0,30}(?: [A-Z\d][\w.'-]{0,30}){0,2}(?: \([^()\n]{1,30}\))?"
_TURN = re.compile(
    rf"(?:^[ >*-]{{0,4}}|(?<=[.?!:] )(?=[A-Z\[])|(?<=[\"“'])(?=[A-Z]))"
    rf"(?:{_CLOCK}[ -]{{1,3}})?(?!(?i:{_LABELS})){_NAME}(?: {_CLOCK})?\**:\**\s"
    rf"|^{_CLOCK}(?: -|\r?$)|^WEBVTT|^{_NAME} {{1,4}}{_CLOCK}\r?$",
    re.MULTILINE,
)
_FENCE = pattern(r"```\w*|\"\"\"|<transcript>|\n-{3,}")
_ANNOUNCED = pattern(r"\b(?:transcript|notes|minutes)(?: below| follows| text)?:(?=\s)")
_CAPTURING = pattern(
    rf"\b{CAPTURE_VERBS}\b(?! up\b)[^\n:]{{0,120}}?\b(?:{MEETING}|this|these|following)\b"
    r"(?! outcome| situation| question)"
)
_BREAK = re.compile(r"(?<![Tt]eam)(?<![Tt]itle):(?=\s)(?! *(?:https?://|fathom\.))|\n")
_NAMES_TEXT = pattern(r"\b(?:transcript|notes|minutes)\b")
_LONGEST_WITH_LINK = 600


class Message(NamedTuple):
    request: str  # On one line.
    pasted: str
    is_transcript: bool  # By its layout, or because the request says so.


def read(text: str) -> Message:
    text = text.strip()
    head = text[:HEAD]
    turns = [turn.start() for turn in _TURN.finditer(head)]
    capturing = _CAPTURING.search(head)
    has_turns = len(turns) > 1 or bool(turns and (capturing or len(text) > HEAD))
    ends = [(turns[0], turns[0])] if has_turns else []
    if fence := _FENCE.search(head):
        ends.append(fence.span())
    if announced := _ANNOUNCED.search(head):
        ends.append((announced.end(), announced.end()))
    if capturing and (end := _BREAK.search(head, capturing.end())):
        ends.append(end.span())
    if not ends:
        return Message(_request(head), text[HEAD:], is_transcript=False)
    stop, start = min(ends)
    request = _request(head[:stop])
    pasted = text[start:].strip().removeprefix("```").removesuffix("```").strip()
    is_marked = bool(fence or announced)
    if not (has_turns or is_marked) and len(text) <= HEAD:
        has_link = "fathom.video/" in pasted and len(text) <= _LONGEST_WITH_LINK
        if has_link or not instructs(CAPTURE_VERBS, plain(request)):
            return Message(_request(head), "", is_transcript=False)
    is_introduced = (is_marked or head[stop] == ":") and _NAMES_TEXT.search(request)
    is_long = len(pasted[:HEAD].split()) >= (8 if is_introduced else 40)
    return Message(request, pasted, has_turns or is_long)


def _request(text: str) -> str:
    """JSON can carry half of a surrogate pair, which the tokenizer refuses."""
    return one_line(text.encode(errors="ignore").decode()).replace("’", "'")
