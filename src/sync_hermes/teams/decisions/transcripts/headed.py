"""Turns with a name and a time on one line, and the speech below: Zoom, Fathom, Otter, Teams."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sync_hermes.teams.decisions.models import Transcript, Utterance
from sync_hermes.teams.decisions.transcripts.header import (
    is_boilerplate,
    split_at_transcript,
    split_header,
    with_header,
)
from sync_hermes.teams.decisions.transcripts.lines import BARE_TIME, Line
from sync_hermes.teams.decisions.transcripts.names import (
    could_be_name,
    is_proper_name,
    speakers_among,
)
from sync_hermes.teams.decisions.transcripts.utterances import cleaned

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?"
_NAME = r"(?P<name>[^:]{1,100}?)(?<=\S)"
_HEADINGS = {
    "Zoom captions": re.compile(rf"\[{_NAME}\] {_CLOCK}"),
    "Fathom paste": re.compile(
        rf"@?{_CLOCK} [-–—] {_NAME}(?: \((?:(?P<address>[^\s()@]++@[^\s()@]++)|[^()]*+)\))?"
    ),
    "Otter or Teams": re.compile(rf"{_NAME}(?: - |\s++){_CLOCK}"),
}
_WATCH = re.compile(r"[-–—] WATCH\b(?:: ?(?:https?://\S*+)?)?")
_KNOWN_MARKER = re.compile(r"\b(?:ACTION ITEM|SCREEN SHARING|HIGHLIGHT|BOOKMARK)\b")
_OTHER_MARKER = re.compile(r"\b[A-Z][A-Z ]{2,30}+:")


class _Heading(NamedTuple):
    speaker: str | None
    address: str | None = None


def read_headed(lines: list[Line]) -> Transcript | None:
    found = {layout: _headings(lines, pattern) for layout, pattern in _HEADINGS.items()}
    layout = max(found, key=lambda layout: len(found[layout]))
    headings = found[layout]
    if not headings or not _are_the_layout(headings, lines):
        return None
    if layout == "Otter or Teams":
        headings |= _nameless_headings(lines)

    first = min(headings)
    notes, opening = split_at_transcript(lines[: first + 1])
    header = notes + split_header(opening[:-1])[0]
    utterances = _utterances(lines, headings, start=len(header))
    if layout == "Fathom paste":
        utterances = (said._replace(text=_without_markers(said.text)) for said in utterances)
    return with_header(cleaned(utterances), layout, header)


def _headings(lines: list[Line], pattern: re.Pattern[str]) -> dict[int, _Heading]:
    """Returns the headings that match the pattern, by line index."""
    headings = {}
    for place, line in enumerate(lines):
        found = pattern.fullmatch(line.text) if ":" in line.text else None
        if found and _is_name(found["name"], line):
            headings[place] = _Heading(found["name"], found.groupdict().get("address"))
    return headings


def _is_name(name: str, line: Line) -> bool:
    """Whether a heading names a speaker.

    Speech can start or end with a time too, so a line with less formatting gets a stricter test.
    """
    if line.text.startswith(("[", "@")) or "  " in line.text[len(name) :]:
        return line.after_gap or line.text.startswith("[") or could_be_name(name)
    if line.text[0].isdigit() and line.after_gap:
        return could_be_name(name)
    return is_proper_name(name) and (line.after_gap or " " in name)


def _are_the_layout(headings: dict[int, _Heading], lines: list[Line]) -> bool:
    """Whether the headings are the file's layout, and not an agenda's times or a stray line."""
    followed = sum(place + 1 not in headings and place + 1 < len(lines) for place in headings)
    if followed < len(headings) / 2 or (len(headings) == 1 and min(headings) > 10):
        return False
    if min(headings) == 0 and len(headings) > 1:
        return True
    body = range(min(headings), len(lines))
    labels = speakers_among([lines[place].text for place in body if place not in headings])
    return labels.total() < len(headings)


def _nameless_headings(lines: list[Line]) -> dict[int, _Heading]:
    return {
        place: _Heading(None)
        for place, line in enumerate(lines)
        if line.after_gap and BARE_TIME.fullmatch(line.text)
    }


def _utterances(
    lines: list[Line], headings: dict[int, _Heading], start: int
) -> Iterator[Utterance]:
    speaker, address = None, None
    in_turn = False
    for place, line in enumerate(lines[start:], start):
        if place in headings:
            (speaker, address), in_turn = headings[place], False
        elif not is_boilerplate(line.text):
            yield Utterance(speaker, line.text, line.number, address, in_turn)
            in_turn = True


def _without_markers(text: str) -> str:
    """Removes Fathom's inserted remarks. Each ends with a link, after which the speech resumes."""
    *marked, rest = _WATCH.split(text)
    speech = []
    for part in marked:
        marker = _KNOWN_MARKER.search(part) or _OTHER_MARKER.search(part)
        speech.append(part[: marker.start()] if marker else part)
    return " ".join([*speech, "" if rest.startswith(("ACTION ITEM:", "SCREEN SHARING:")) else rest])
