"""Lines of `Name: speech`, as Google Meet, Granola and people write them, and bare prose."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from sync_hermes.core.text import count_of
from sync_hermes.teams.decisions.models import Transcript, Utterance
from sync_hermes.teams.decisions.transcripts.formats import refusal
from sync_hermes.teams.decisions.transcripts.header import (
    is_boilerplate,
    is_field,
    is_section,
    split_at_transcript,
    split_header,
    with_header,
)
from sync_hermes.teams.decisions.transcripts.lines import BARE_TIME, TIME, Line
from sync_hermes.teams.decisions.transcripts.names import label_of, speakers_among
from sync_hermes.teams.decisions.transcripts.utterances import (
    cleaned,
    ends_sentence,
    grouped_by_speaker,
)

_BULLET = re.compile(r"(?:[-*•●◦]|#{1,6}|\d{1,2}[.)])\s")
_LEADING_TIME = re.compile(rf"^\[{TIME}(?: ?(?:-->|-) ?{TIME})?\]")
_GRANOLA = {"Me", "Them"}


def read_labelled(lines: list[Line]) -> Transcript:
    before, rest = split_at_transcript(lines)
    fields = _opening_fields(rest)
    header = before + fields
    body = [line for line in rest[len(fields) :] if not _is_mark(line.text)]
    speakers = speakers_among([line.text for line in body if not is_field(line.text)])
    if not before and _is_notes(body, speakers):
        raise refusal("notes or another document, with no speech")
    if not speakers:
        top = list(takewhile(lambda line: is_field(line.text) or line.text[0] == "#", body))
        return with_header(cleaned(_prose(body[len(top) :])), "prose", header + top)

    opening = list(takewhile(lambda line: not _speaker_of(line, speakers), body))
    more, _ = split_header(opening)
    header += more
    spoken, notes = _split_notes(body[len(more) :], speakers)
    utterances = _utterances(spoken, speakers)
    layout = _layout(rest, speakers)
    if layout == "Google Meet":
        utterances = grouped_by_speaker(utterances)  # Meet repeats the name after each time mark.
    transcript = with_header(cleaned(utterances), layout, header)
    if notes:
        transcript.notes.append(
            f"Left out {count_of(len(notes), 'line')} of notes, from line {notes[0].number}."
        )
    return transcript


def _layout(lines: list[Line], speakers: Counter[str]) -> str:
    if _GRANOLA.issuperset(speakers):
        return "Granola"
    return "Google Meet" if any(BARE_TIME.fullmatch(line.text) for line in lines) else "plain text"


def _is_mark(text: str) -> bool:
    return bool(BARE_TIME.fullmatch(text)) or is_boilerplate(text)


def _speaker_of(line: Line, speakers: Counter[str]) -> str | None:
    label = label_of(line.text)
    return label.name if label and label.name in speakers else None


def _opening_fields(lines: list[Line]) -> list[Line]:
    """Returns the first paragraph if it is a header.

    Next to "Date: ...", a line such as "Project: Apollo" is a field and not a speaker.
    """
    block = lines[:1] + list(takewhile(lambda line: not line.after_gap, lines[1:]))
    fields = sum(is_field(line.text) for line in block)
    has_speech = any(ends_sentence(line.text) and not is_field(line.text) for line in block)
    return block if len(block) <= min(3 * fields, len(lines) - 1) and not has_speech else []


def _is_notes(lines: list[Line], speakers: Counter[str]) -> bool:
    """Whether the lines are an outline or notes, with no conversation."""
    if any(is_section(line.text) for line in lines):
        prose = [line for line in lines if not (_BULLET.match(line.text) or is_field(line.text))]
        heard = Counter(filter(None, (_speaker_of(line, speakers) for line in prose)))
        return max(heard.values(), default=0) < 2 and heard.total() <= len(prose) / 2
    points = sum(bool(_BULLET.match(line.text)) and not ends_sentence(line.text) for line in lines)
    return not speakers and points > len(lines) * 0.4


def _split_notes(lines: list[Line], speakers: Counter[str]) -> tuple[list[Line], list[Line]]:
    """Separates speech from sections of notes. A section lasts until somebody speaks again."""
    spoken: list[Line] = []
    notes: list[Line] = []
    in_notes = False
    for line in lines:
        if is_section(line.text) and (line.after_gap or line.text.startswith("#")):
            in_notes = True
        elif in_notes and not _BULLET.match(line.text) and _speaker_of(line, speakers):
            in_notes = False
        (notes if in_notes else spoken).append(line)
    return spoken, notes


def _utterances(lines: list[Line], speakers: Counter[str]) -> Iterator[Utterance]:
    speaker = None
    for line in lines:
        label = label_of(line.text)
        if label and label.name in speakers:
            speaker = label.name
            yield Utterance(speaker, label.speech, line.number)
        elif not line.text.startswith(("# ", "## ", "### ")):
            yield Utterance(speaker, _LEADING_TIME.sub("", line.text), line.number, continues=True)


def _prose(lines: list[Line]) -> Iterator[Utterance]:
    mid_sentence = False
    for line in lines:
        text = _LEADING_TIME.sub("", line.text)
        yield Utterance(None, text, line.number, continues=mid_sentence and not line.after_gap)
        mid_sentence = not ends_sentence(text)
