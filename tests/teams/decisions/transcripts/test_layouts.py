"""Layouts, traps and refusals, on small files. All names and meetings here are made up."""

import io
import json
import time
import zipfile
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.transcripts import from_fathom, read_transcript, turns

ANA, BEN = "Ana Ruiz", "Ben Okafor"
TALK = [(ANA, "Shall we ship? I think so."), (BEN, "Yes.")]
CUE = "00:00:01.000 --> 00:00:02.000"


def read(content):
    return read_transcript(content.encode() if isinstance(content, str) else content, "file")


def heard(content):
    return [(turn.speaker, turn.text) for turn in turns(read(content).utterances)]


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def docx(*paragraphs):
    body = "".join(f"<p><r><t>{text}</t></r></p>" for text in paragraphs)
    body = body.replace("\n", "</t><br/><t>")
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped("word/document.xml", f'<document xmlns="{namespace}">{body}</document>')


def fathom_item(name, text, address=None):
    speaker = {"display_name": name, "matched_calendar_invitee_email": address}
    return {"speaker": speaker, "text": text, "timestamp": "00:00:01"}


GEMINI = f"""📝 Notes

Mar 3, 2026

## Release sync

Invited {ANA} {BEN}

### Summary

The team agreed to ship.

### Details

* **Release Date**: Ana proposed Friday.
* **{BEN}:** to write the notes

📖 Transcript

Mar 3, 2026

## Release sync \\- Transcript

### 00:00:00 {{#00:00:00}}

**{ANA}:** Shall we ship?

### 00:01:10

**{ANA}:** I think so.
**{BEN}:** Yes.

### Transcription ended after 00:02:00

*This editable transcript was computer generated and might contain errors.*
"""
TEAMS_DOCX = docx(
    "Release sync-20260303_100000-Meeting Recording",
    "March 3, 2026, 10:00AM",
    "32m 5s",
    f"\n{ANA} started transcription",
    f"\n{ANA}   0:04\nShall we ship?\nI think so.",
    f"\n{BEN}   1:00:09\nYes.",
    f"\n{ANA} stopped transcription",
)
FATHOM_MEETING = {
    "title": "Release sync",
    "recording_id": 7,
    "recording_start_time": "2026-03-03T10:00:00Z",
    "default_summary": {"text": "Not speech."},
    "transcript": [fathom_item(*said) for said in TALK],
}
FIREFLIES = {
    "title": "Release sync",
    "date": 1772532000000,
    "sentences": [{"speaker_name": name, "text": text} for name, text in TALK],
}
DATED = {
    "Meet with Gemini's notes": GEMINI,
    "Teams docx": TEAMS_DOCX,
    "Fathom meeting": json.dumps(FATHOM_MEETING),
    "Fathom page": json.dumps({"items": [FATHOM_MEETING], "next_cursor": None}),
    "Fireflies": json.dumps({"data": {"transcript": FIREFLIES}}, indent=2),
    "Otter": f"Release sync\nTue, Mar 03, 2026 10:00AM • 32:05\n\nSUMMARY KEYWORDS\nship\n\n"
    f"SPEAKERS\n{ANA}, {BEN}\n\n{ANA}  0:01  \nShall we ship?\nI think so.\n\n"
    f"{BEN}  0:09\nYes.\n\nTranscribed by https://otter.ai\n",
    "header and notes": f"Title: Release sync\nDate: 3 March 2026\nProject: Apollo\n\n"
    f"{ANA}: Shall we ship?\nI think so.\n{BEN}: Yes.\n\n## Action items\n- {ANA}: ship\n",
}
UNDATED = {
    "Zoom captions": f"[{ANA}] 12:56:48\nShall we ship?\nI think so.\n\n[{BEN}] 12:56:52\nYes.",
    "Fathom paste": f"@0:12 - {ANA} (Acme)\n  Shall we ship? ACTION ITEM: Ship - WATCH: "
    f"https://fathom.video/share/x?timestamp=1  I think so.\n\n@0:20 - {BEN}\n  Yes.",
    "times first": f"[00:01] {ANA}: Shall we ship? I think so.\n00:09 {BEN}: Yes.",
    "times after": f"{ANA} (00:01):\nShall we ship?\nI think so.\n\n{BEN} (00:09):\nYes.",
    "SRT": f"1\n{CUE}\n{ANA}: Shall we\n<i>ship?</i>\n\n2\n{CUE}\nI think so.\n{BEN}: Yes.\n\n3",
    "Teams out of order": f"WEBVTT\n\nNOTE made up\n\nab/2-0\n0:0:2.100 --> 0:0:3.0\n"
    f"<v {BEN}>Yes.</v>\n\nab/1-0\n0:0:2.90 --> 0:0:3.0\n<v Ana\nRuiz>Shall we\nship?</v>\n\n"
    f"ab/1-1\n0:0:3.0 --> 0:0:4.0\n<v {ANA}>I think so.</v>\n\n0:0:5.0 --> 0:0:6.0\n<v X></v>",
    "Fathom array": json.dumps(FATHOM_MEETING["transcript"]),
}


@pytest.mark.parametrize("name", DATED | UNDATED)
def test_each_layout_gives_the_same_talk(name):
    assert heard((DATED | UNDATED)[name]) == TALK


@pytest.mark.parametrize("name", DATED)
def test_title_and_date_come_from_the_header(name):
    transcript = read(DATED[name])

    assert (transcript.title, transcript.held_on) == ("Release sync", date(2026, 3, 3))


@pytest.mark.parametrize("name", ["Zoom captions", "Fathom paste", "times first"])
def test_a_paste_may_have_no_break_spaces(name):
    assert heard(UNDATED[name].replace(" ", "\xa0")) == TALK


def test_names_within_a_headed_turn_are_speech():
    otter = "Ana  0:01\nBen: tests.\nCy: docs.\n\nBen  0:09\nYes."

    assert heard(otter) == [("Ana", "Ben: tests. Cy: docs."), ("Ben", "Yes.")]


def test_granolas_header_is_no_speaker():
    paste = "Meeting Title: Sync\nDate: Mar 3\nMeeting participants: Ana\n\nTranscript:\n \n"

    assert heard(paste + "Me: Ready?  \nThem: Yes.") == [("Me", "Ready?"), ("Them", "Yes.")]


@pytest.mark.parametrize(
    "line",
    [
        "Note: it is late.",
        "Option B: wait.",
        "https://example.com/a: see there",
        "10:30 works for me.",
        "See you at 10:30",
        "Here is the thing: we wait.",
        "Small caveat: we wait.",
        "Date: not fixed yet.",
    ],
)
def test_a_colon_in_speech_makes_no_speaker(line):
    assert heard(f"Ana: Well.\n{line}\nBen: Yes.") == [("Ana", f"Well. {line}"), ("Ben", "Yes.")]
    assert heard(f"Ana  0:01\n{line}\n\nBen  0:09\nYes.") == [("Ana", line), ("Ben", "Yes.")]
    assert heard(f"We met.\n{line}")[1] == (None, line)


@pytest.mark.parametrize(
    "name",
    [
        *("Speaker 2", "SPEAKER_00", "kim42", "Ruiz, Ana", "Ana Ruiz | Acme and Sons", "A"),
        *("Ana (she/her)", "Dr. Zoë van der Berg", "王伟", "अनिता", "+1 555 010 0199", "Ana 🌱"),
    ],
)
def test_a_label_is_kept_as_it_is(name):
    vtt = f"WEBVTT\n\n{CUE}\n{name}: One: two.\n\n{CUE}\nBen: Yes."

    assert heard(vtt) == heard(f"{name}: One: two.\nBen: Yes.")
    assert heard(vtt) == [(name, "One: two."), ("Ben", "Yes.")]


@pytest.mark.parametrize(
    "content",
    [
        f"WEBVTT\n\n{CUE}\nAna: Hello.\n\n{CUE}\nWho is it?",
        f"WEBVTT\n\n{CUE}\n<v Ana>Hello&#46;</v>\n\n{CUE}\nWho is it?",
        "Ana  0:01\nHello.\n\nUnknown Speaker  0:05\nWho is it?",
        "Ana  0:01\nHello.\n\n0:05\nWho is it?",
    ],
)
def test_speech_with_no_name_is_nobodys(content):
    assert heard(content) == [("Ana", "Hello."), (None, "Who is it?")]


def test_speech_before_the_first_name_is_kept():
    assert heard("Can you\nhear me?\nAna: Yes.\nAna: Go on.")[0] == (None, "Can you hear me?")


def test_line_numbers():
    def numbers(content):
        return [said.line for said in read(content).utterances]

    assert numbers("\n\nAna: One\x0ctwo\u2028three.\r\n\rBen: Yes.") == [3, 5]
    assert numbers(TEAMS_DOCX) == [5, 5, 6]
    assert numbers(DATED["Fathom meeting"]) == [1, 2]
    assert numbers(DATED["Fireflies"]) == [9, 13]


def test_fathoms_items_keep_their_addresses_and_lose_their_links():
    items = [
        fathom_item(ANA, "See https://fathom.video/share/secret now.", "ana@example.com"),
        fathom_item(ANA, "Done.", "ana@example.com"),
        {"speaker": None, "text": "Who?"},
    ]

    assert from_fathom(items) == [
        Utterance(ANA, "See now.", 1, "ana@example.com"),
        Utterance(ANA, "Done.", 2, "ana@example.com", continues=True),
        Utterance(None, "Who?", 3),
    ]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x89PNG\r\n", "an image"),
        (b"ID3\x04\0", "audio"),
        (b"\0\0\0\x18ftypmp42", "video"),
        (bytes(range(32)) * 9, "not text"),
        ("<!DOCTYPE html><p>Ana: hi", "web page"),
        ("person,question,choice\nana,Ship it?,yes\nben,Ship it?,no\n", "a table"),
        ("import os\n\ndef main():\n    print(os.name)\n", "source code"),
        ("jobs:\n  test:\n    image: python\n", "settings"),
        ('{"name": "app", "segments": [1]}', "JSON that holds no transcript"),
        ('{"segments": [\n{"text": "Hel', "cut off at line 2"),
        ('{"data": {"transcript": {"sentences": null}}}', "no speech"),
        ("WEBVTT\n", "no speech"),
        (GEMINI.partition("📖")[0], "notes"),
        ("Date: 3 March\n\nAgenda\n- Budget\n\nAction items\n- Ana: ship\n- Ana: test", "notes"),
        ("10:00:01 From Ana to Everyone:\n\thello", "chat export"),
        (zipped("xl/workbook.xml", ""), "Excel"),
        (zipped("word/document.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "damaged"),
        (TEAMS_DOCX[:200], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_says_what_the_file_is_and_what_to_do(content, kind):
    with pytest.raises(Invalid, match=rf"^file: it .*{kind}.*\. [A-Z]") as refusal:
        read(content)

    assert "Save the choices" not in str(refusal.value)


@pytest.mark.parametrize(
    ("unit", "make"),
    [
        ("bytes", lambda: b"a" * 20_000_001),
        ("lines", lambda: "a\n" * 500_001),
        ("utterances", lambda: "Hi.\n" * 100_001),
        ("levels", lambda: "[" * 100_000),
        ("bytes unpacked", lambda: zipped("word/document.xml", " " * 50_000_001)),
    ],
)
def test_limits(unit, make):
    with pytest.raises(TooLarge, match=unit):
        read(make())


@pytest.mark.parametrize("start", ["", "Ana: ", f"WEBVTT\n\n{CUE}\n", "@0:01 - Ana\n", '{"a": '])
def test_a_long_run_of_one_thing_takes_little_time(start):
    began = time.process_time()
    for piece in [" ", "a", "A ", "<v ", "[", "(", "**", '\\"', "1:", "- WATCH", "&#1", "{\\"]:
        with suppress(Invalid, TooLarge):
            read(f"{start}x{piece * 50_000}x: y")

    assert time.process_time() - began < 5


FRAGMENTS = [
    *("WEBVTT", CUE, "\n", "\n\n", "<v ", ">", "Ana", ": ", "  0:01", "@0:01 - ", "Transcript"),
    *("Summary", "1", "Hi.", '{"segments":[', '{"start":0,"text":', '"\\ud800a"', "}", "]", ","),
]
WHOLE = [file.encode() if isinstance(file, str) else file for file in (DATED | UNDATED).values()]


@st.composite
def damaged_files(draw):
    file = draw(st.sampled_from(WHOLE))
    cut = draw(st.integers(0, len(file)))
    return file[:cut] + draw(st.binary(max_size=3)) + file[cut + draw(st.integers(0, 3)) :]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.binary()
    | damaged_files()
    | st.lists(st.sampled_from(FRAGMENTS), max_size=20).map(lambda parts: "".join(parts).encode())
)
def test_any_bytes_give_a_transcript_or_a_refusal(data):
    with suppress(Invalid, TooLarge):
        utterances = read(data).utterances

        assert not utterances[0].continues
        assert all(said.text.encode() and said.line > 0 for said in utterances)
