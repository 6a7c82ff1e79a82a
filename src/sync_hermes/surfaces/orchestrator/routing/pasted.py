"""Splits a message into the caller's own words and a pasted transcript."""

import re
from typing import NamedTuple

from sync_hermes.core.text import one_line
from sync_hermes.surfaces.orchestrator.routing import instructions
from sync_hermes.surfaces.orchestrator.routing.phrasing import normalize, pattern

HEAD = 4_000  # A request is looked for only in this many leading characters.

RECORDING_VERBS = (
    r"(?:capture|captrue|log|record|extract|ingest|import|process|save|store|file|add|upload|submit"
    r"|register|parse|grab|minute|document|preserve)"
)
CAPTURE_VERBS = rf"(?:{RECORDING_VERBS}|pull|enter|archive|keep|put|jot|write|note)"
DECISIONS = (
    r"(?:dec[is]+\w{0,2}ns?|agreements?|conclusions?|commitments?|outcomes?|takeaways|resolutions?"
    r"|results?|upshot)"
)
MEETING = (
    r"(?:transcripts?|meeting|call|notes|minutes|recording|stand-?up|retro|sync|session|fathom"
    rf"|conversation|discussion|attach\w+|excerpt|exchange|chat|thread|huddle|talk|{DECISIONS})"
)

_LABELS = (
    r"(?:team|question|context|request|task|notes?|situation|outcome|decision|title|date|topic|goal"
    r"|constraints?|objective|options?|deadline|user|requester|details|purpose|query|format"
    r"|background|transcript|minutes|reason|subject|from|to|re|for|in|link|url|id|here|please"
    rf"|also|first|second|third|separately|ps|fyi|tag|search|quarter|quick|who|what|my|fathom"
    rf"|actually|edit|{CAPTURE_VERBS})\b"
)
_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\d.,]{0,4}[\])]?"
_NAME = r"[^\W\d][\w.'-]{0,30}(?: [A-Z\d][\w.'-]{0,30}){0,2}(?: \([^()\n]{1,30}\))?"
_TURN = re.compile(
    rf"(?:^[ >*-]{{0,4}}|(?<=[.?!:] )(?=[A-Z\[])|(?<=[\"“'])(?=[A-Z]))"
    rf"(?:{_CLOCK}[ -]{{1,3}})?(?!(?i:{_LABELS})){_NAME}(?: {_CLOCK})?\**:\**\s"
    rf"|^{_CLOCK}(?: -|\r?$)|^WEBVTT|^{_NAME} {{1,4}}{_CLOCK}\r?$",
    re.MULTILINE,
)
# Speakers' turns run together on one line, perhaps in lower case. Prose often has two matches, so
# it takes three, or two in a request to capture.
_INLINE_TURN = re.compile(rf"(?:^|(?<=[.?!:,;/|–—-] )|(?<=[\"“]))(?!(?i:{_LABELS})){_NAME}: ")
_CLOSING = re.compile(
    r"(?:\n[ \t\r]*\n|```|\"\"\"|</transcript>|\n-{3,})(?=\s*[\w^(])|\n(?=\^)"
    # Without a blank line before it, the line must be nothing but the instruction.
    rf"|(?<=[.?!])\r?\n(?=(?i:(?:please|pls) {CAPTURE_VERBS} (?:this|that|it|the above)"
    rf"|{CAPTURE_VERBS} (?:this|that|it|the above),? (?:please|pls))\W*$)"
)
# Words addressed to the orchestrator. "File that" is, but "File the tax return" may be the last
# line of the minutes.
_ADDRESSED = pattern(
    rf"\b{CAPTURE_VERBS}(?:\W*$|(?: \w+)? (?:this|that|these|it|them|what\w*|(?:the |any )?"
    rf"(?:above|{MEETING}))\b)"
    r"|^(?:(?:this is |it's )?for (?:the )?(?:team \S+|\S+ team)|team: \S+)\W*$"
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
_LONGEST_CLOSING = 400


class Message(NamedTuple):
    request: str  # On one line.
    pasted: str
    is_transcript: bool  # Judged by the paste's layout, or by what the request says.
    last_words: str = ""  # The paste's last lines, under no speaker. They may be the caller's.


def read(text: str) -> Message:
    message = _split_opening(text.strip())
    if not message.is_transcript:
        return message
    talk, closing = _split_closing(message.pasted)
    if closing:
        stop = "." if re.search(r"[^.?!]$", message.request) else ""
        return Message(f"{message.request}{stop} {closing}".strip(), talk, is_transcript=True)
    return message._replace(last_words=_after_last_turn(talk))


def _after_last_turn(talk: str) -> str:
    """Returns the lines after the last speaker's turn, or the last line if nobody is named."""
    lines = talk[-HEAD:].split("\n")
    spoken = [at for at, line in enumerate(lines) if _TURN.search(line)]
    if not spoken:
        return _request(lines[-1]) if lines[1:] else ""
    is_heading = bool(_TURN.fullmatch(lines[spoken[-1]].strip()))
    return _request(" ".join(lines[spoken[-1] + 1 + is_heading :]))


def _split_closing(pasted: str) -> tuple[str, str]:
    """Splits off the caller's closing words after a transcript, if clearly not a speaker's."""
    marks = _CLOSING.finditer(pasted, max(0, len(pasted) - _LONGEST_CLOSING))
    mark = next((one for one in marks if not _TURN.search(pasted[one.end() :])), None)
    if not mark:
        return pasted, ""
    talk, words = pasted[: mark.start()].strip(), _request(pasted[mark.end() :])
    said = normalize(words)
    unfenced = re.sub(r"(?:```|\"\"\"|</transcript>|\n-{3,})$", "", talk).strip()
    # A blank line alone is not enough, since a speaker's turn may have several paragraphs.
    is_apart = mark[0].strip() or unfenced != talk or _has_speakers(talk[-HEAD:].split("\n"))
    is_addressed = _ADDRESSED.search(said) or instructions.retracts(said)
    return (unfenced, words) if is_apart and is_addressed else (pasted, "")


def _has_speakers(lines: list[str]) -> bool:
    """Whether each of the last 20 lines is a whole turn, with a name and words."""
    turns = [(_TURN.match(line), line.rstrip()) for line in lines[-20:] if line.strip()]
    return all(turn and turn.end() < len(line) for turn, line in turns)


def _split_opening(text: str) -> Message:
    head = text[:HEAD]
    capturing = _CAPTURING.search(head)
    turns = [turn.start() for turn in _TURN.finditer(head)]
    inline = [turn.start() for turn in _INLINE_TURN.finditer(head)]
    if len(turns) < len(inline) >= (2 if capturing else 3):
        turns = sorted({*turns, *inline})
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
        if has_link or not instructions.find(CAPTURE_VERBS, normalize(request)):
            return Message(_request(head), "", is_transcript=False)
    is_introduced = (is_marked or head[stop] == ":") and _NAMES_TEXT.search(request)
    is_long = len(pasted[:HEAD].split()) >= (8 if is_introduced else 40)
    return Message(request, pasted, has_turns or is_long)


def _request(text: str) -> str:
    """Returns the text on one line, without lone surrogates, which JSON allows and tokenizers
    don't.
    """
    return one_line(text.encode(errors="ignore").decode()).replace("’", "'")
