"""Real exports are read whole: their words equal those that a cruder method finds in the file."""

import json
import re
import zipfile
from itertools import groupby

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.teams.decisions.transcripts import read_transcript, turns
from tests.needs import shared_data

CUE_FURNITURE = r"^WEBVTT|^\d+$|^.*-->.*$"
# For each text sample: its layout, its number of speakers, and all that is not speech in it.
TEXT = {
    "fathom-paste.txt": ("Fathom paste", 3, r"\A(?s:.*?)---|^\d.*|[A-Z]+ [A-Z]+: .*WATCH: \S+"),
    "meet.md": (
        "Google Meet",
        10,
        r"\A(?s:.*?)00:00:00|^[\d:]+$|^Transcription ended(?s:.*)|^[^:\n]+: ",
    ),
    "otter.txt": ("Otter or Teams", 2, r"^.*  \d:\d\d$"),
    "podcast.srt": ("SRT", 5, rf"{CUE_FURNITURE}|^\w+: "),
    "teams-2022.vtt": ("Teams VTT", 2, rf"{CUE_FURNITURE}|<.*?>"),
    "teams.vtt": ("Teams VTT", 2, rf"{CUE_FURNITURE}|<.*?>"),
    "zoom.vtt": ("WebVTT", 7, rf"{CUE_FURNITURE}|^[^:\n]+: "),
}
JSON = {
    "fathom-transcript.json": ("Fathom JSON", 1, "transcript"),
    "granola.json": ("Granola JSON", 2, "transcript"),
    "whisper.json": ("Whisper JSON", 0, "segments"),
    "whisperx.json": ("Whisper JSON", 2, "segments"),
}


def sample(name):
    return shared_data("transcripts") / name


def read(name):
    return read_transcript(sample(name).read_bytes(), "misnamed.csv")


def words(transcript):
    return " ".join(turn.text for turn in turns(transcript.utterances)).split()


def speakers(transcript):
    return {said.speaker for said in transcript.utterances} - {None}


@pytest.mark.parametrize("name", TEXT)
def test_a_text_sample_is_read_whole(name):
    layout, people, furniture = TEXT[name]
    speech = re.sub(furniture, " ", sample(name).read_text("utf-8"), flags=re.MULTILINE)

    transcript = read(name)

    assert (transcript.layout, len(speakers(transcript))) == (layout, people)
    assert words(transcript) == speech.split()


@pytest.mark.parametrize("name", JSON)
def test_a_json_sample_is_read_whole(name):
    layout, people, key = JSON[name]
    records = json.loads(sample(name).read_bytes())[key]

    transcript = read(name)

    assert (transcript.layout, len(speakers(transcript))) == (layout, people)
    assert words(transcript) == [word for record in records for word in record["text"].split()]


@pytest.mark.parametrize("name", ["zoom.vtt", "teams.vtt", "teams-2022.vtt", "podcast.srt"])
def test_a_turn_spans_cues_until_the_speaker_changes(name):
    utterances = read(name).utterances

    changes = [speaker for speaker, _ in groupby(said.speaker for said in utterances)]

    assert [turn.speaker for turn in turns(utterances)] == changes


def test_the_word_sample_is_read_whole():
    with zipfile.ZipFile(sample("teams-old.docx")) as archive:
        paragraphs = archive.read("word/document.xml").decode().split("</w:p>")[:-1]
    speech = [re.sub("<.*?>", "", paragraph.split("<w:br/>")[2]) for paragraph in paragraphs]

    transcript = read("teams-old.docx")

    assert [(said.line, said.text) for said in transcript.utterances] == list(enumerate(speech, 1))
    assert len(speakers(transcript)) == 2


@pytest.mark.parametrize("name", [*TEXT, *JSON])
def test_each_utterance_starts_on_the_line_that_it_names(name):
    lines = sample(name).read_text("utf-8").split("\n")

    for said in read(name).utterances:
        assert said.text.split()[0] in lines[said.line - 1]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("name", [*TEXT, *JSON])
def test_encoding_and_line_ends_change_nothing(name, encoding, line_end):
    data = sample(name).read_text("utf-8").replace("\n", line_end).encode(encoding)

    assert read_transcript(data, name).utterances == read(name).utterances


@pytest.mark.parametrize(
    ("name", "held_on"), [("meet.md", "2025-09-26"), ("granola.json", "2026-01-27")]
)
def test_title_and_date(name, held_on):
    transcript = read(name)

    assert str(transcript.held_on) == held_on
    assert transcript.title in sample(name).read_text("utf-8")


def test_the_chat_export_is_refused():
    with pytest.raises(Invalid, match="Zoom's chat export"):
        read("zoom-chat.txt")


def test_each_line_of_a_plain_meeting_is_a_turn():
    for path in sorted(shared_data("meetings/dev").glob("*.txt")):
        lines = path.read_text("utf-8").splitlines()

        found = turns(read_transcript(path.read_bytes(), path.name).utterances)

        assert [(said.line, f"{said.speaker}: {said.text}") for said in found] == [
            (number, " ".join(line.split())) for number, line in enumerate(lines, 1)
        ]
