"""Timed cues: WebVTT from Zoom and Teams, SRT, and the older Word export of Teams."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from sync_hermes.teams.decisions.models import Transcript, Utterance
from sync_hermes.teams.decisions.transcripts.header import is_boilerplate, with_header
from sync_hermes.teams.decisions.transcripts.lines import TIME, Line
from sync_hermes.teams.decisions.transcripts.names import is_proper_name, label_of, speakers_among
from sync_hermes.teams.decisions.transcripts.utterances import (
    cleaned,
    ends_sentence,
    grouped_by_speaker,
)

_TIMING = re.compile(rf"({TIME})\s*+-->\s*+{TIME}(?>(?:\s++[\w-]++:\S++)*)")
_COMMENT = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_CUT_OFF = re.compile(r"[\d:.,> -]+")
# Teams cuts a long utterance into cues whose ids end in /12-0, /12-1 and so on.
_LATER_PART = re.compile(r"[\w-]++/\d++-[1-9]\d*+")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?:\s([^<>]*+))?>")
_TAG = re.compile(r"</?(?:[vcibu]|font|lang|ruby|rt)(?:[.\s][^<>]*+)?>|<\d[\d:.]*+>|\{\\[^{}]*+\}")
_ENTITY = re.compile(r"&#?\w{1,10};")
_LINES_TO_FIRST_CUE = 10


@dataclass
class _Cue:
    start: float
    lines: list[Line] = field(default_factory=list)


def read_cues(lines: list[Line]) -> Transcript | None:
    is_vtt = lines[0].text.startswith("WEBVTT")
    opening = [bool(_TIMING.fullmatch(line.text)) for line in lines[:_LINES_TO_FIRST_CUE]]
    if not is_vtt and not any(opening):
        return None
    cues = [cue for cue in _cues(lines, is_vtt) if cue.lines]
    before = [] if is_vtt else lines[: opening.index(True)]
    header = [line for line in before if not line.text.isdigit()]

    utterances: Iterable[Utterance]
    if any(_VOICE.search(line.text) for cue in cues for line in cue.lines):
        layout, utterances = "Teams VTT", _voiced(_in_order(cues))
    elif not is_vtt and (names := _names_on_first_lines(cues)):
        layout, utterances = "Teams document", _named_above(_in_order(cues), names)
    else:
        layout, utterances = "WebVTT" if is_vtt else "SRT", _labelled(cues, is_vtt)
    return with_header(cleaned(grouped_by_speaker(utterances)), layout, header)


def _cues(lines: list[Line], is_vtt: bool) -> list[_Cue]:
    cues: list[_Cue] = []
    in_cue = False
    cue_id = ""
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        if timing := _TIMING.fullmatch(line.text):
            later_part = cues and _LATER_PART.fullmatch(cue_id)
            cues.append(_Cue(cues[-1].start if later_part else _seconds(timing[1])))
            in_cue, cue_id = True, ""
        elif is_vtt and line.after_gap and _COMMENT.match(line.text):
            in_cue = False
        elif _is_id(line, following, is_vtt):
            cue_id = line.text
        elif in_cue and not is_boilerplate(line.text):
            cues[-1].lines.append(line)
    return cues


def _is_id(line: Line, following: Line | None, is_vtt: bool) -> bool:
    if following is None:
        return line.after_gap and bool(_CUT_OFF.fullmatch(line.text))
    if following.after_gap and not line.after_gap:
        return False
    is_id = line.text.isdigit() or (is_vtt and line.after_gap and not following.after_gap)
    return is_id and bool(_TIMING.fullmatch(following.text))


def _seconds(time: str) -> float:
    whole, _, milliseconds = time.replace(",", ".").partition(".")
    seconds = sum(int(part) * 60**power for power, part in enumerate(whole.split(":")[::-1]))
    # Unpadded, 2.90 is two seconds and 90 milliseconds.
    return float(seconds + int(milliseconds or 0) / 1_000)


def _in_order(cues: list[_Cue]) -> list[_Cue]:
    """Sorts by start time. Teams writes each cue when it ends, so interruptions come too early."""
    return sorted(cues, key=lambda cue: cue.start)


def _plain(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", text)).strip()


def _voiced(cues: list[_Cue]) -> Iterator[Utterance]:
    for cue in cues:
        unvoiced, *parts = _VOICE.split("\n".join(line.text for line in cue.lines))
        place = 0
        for name, text in [(None, unvoiced), *zip(parts[::2], parts[1::2], strict=True)]:
            place += (name or "").count("\n")
            blank = text[: len(text) - len(text.lstrip())]
            number = cue.lines[place + blank.count("\n")].number
            yield Utterance(_plain(name) if name else None, _plain(text), number)
            place += text.count("\n")


def _names_on_first_lines(cues: list[_Cue]) -> set[str]:
    firsts = [cue.lines[0].text for cue in cues if len(cue.lines) > 1]
    named = sum(is_proper_name(text) and not ends_sentence(text) for text in firsts)
    return set(firsts) if named > len(cues) / 2 else set()


def _named_above(cues: list[_Cue], names: set[str]) -> Iterator[Utterance]:
    for cue in cues:
        speaker = cue.lines[0].text if cue.lines[0].text in names else None
        if speech := cue.lines[1:] if speaker else cue.lines:
            yield Utterance(speaker, " ".join(line.text for line in speech), speech[0].number)


def _labelled(cues: list[_Cue], is_vtt: bool) -> Iterator[Utterance]:
    speakers = speakers_among([_plain(cue.lines[0].text) for cue in cues])
    # Zoom names the speaker wherever it can, so an unnamed cue is not the previous speaker's.
    names_each = is_vtt and (speakers.total() >= len(cues) / 2 or _repeats_names(cues))
    speaker = None
    mid_sentence = False
    for cue in cues:
        speaker = None if names_each else speaker
        number = cue.lines[0].number
        parts: list[str] = []
        for line in cue.lines:
            text = _plain(line.text)
            label = label_of(text)
            if label and _starts_turn(label.name, speakers, mid_sentence and not names_each):
                yield Utterance(speaker, " ".join(parts), number)
                speaker, text, number, parts = label.name, label.speech, line.number, []
            parts.append(text)
            mid_sentence = not ends_sentence(text)
        yield Utterance(speaker, " ".join(parts), number)


def _starts_turn(name: str, speakers: dict[str, int], mid_sentence: bool) -> bool:
    """Whether a label starts a new turn.

    A sentence can wrap just before "Paris: ...", so in mid-sentence a one-word name must recur.
    """
    if name in speakers:
        return speakers[name] > 1 or not name.isalpha() or not mid_sentence
    return bool(speakers) and not mid_sentence and is_proper_name(name)


def _repeats_names(cues: list[_Cue]) -> bool:
    labels = (label_of(cue.lines[0].text) for cue in cues)
    return any(one and other and one.name == other.name for one, other in pairwise(labels))
