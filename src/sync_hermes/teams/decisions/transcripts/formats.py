"""Recognizes files that are not transcripts, and refuses each kind with advice."""

import csv
import re
from collections import Counter

from sync_hermes.core.decoding import decode
from sync_hermes.core.errors import Invalid
from sync_hermes.core.file_formats import plain_text

_EXPORT = "Export the meeting's transcript as text, vtt, srt, docx or JSON."
_TRANSCRIBE = "Transcribe it first, and give the transcript."
_SAVE = "Save it as docx or as plain text."

_SIGNATURES = [
    (rb"%PDF-", "a PDF", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|\0...ftyp(heic|avif)", "an image", _EXPORT),
    (rb"ID3[\x02-\x04]|\xff[\xf1-\xfb]|OggS\0|fLaC|RIFF....WAVE", "audio", _TRANSCRIBE),
    (rb"\0...ftyp|\x1aE\xdf\xa3|RIFF....AVI ", "audio or video", _TRANSCRIBE),
    (rb"\xd0\xcf\x11\xe0", "an old Office file, or one with a password", _SAVE),
    (rb"\{\\rtf", "a rich text document", _SAVE),
    (rb"\x1f\x8b", "a gzip archive", "Unpack it first."),
]
# The chat has a time, a name and a message between tabs, or says "From Ana to Everyone:".
_CHAT = re.compile(
    r"\s*+(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(\t[^\t\n]{1,100}:\t|\s++From .{1,200}:\s)"
)
_MARKUP = re.compile(r"\s*+<(!--|(head|body|div|p|meta|svg|tt)[ >])", re.IGNORECASE)
_CODE = re.compile(
    r"""
    \s*+ (?: \#!/ | \#include | // | /\* | \"\"\" | (?:def|func|fn|function)\ \w++\( | class\ [A-Z]
           | import\ [\w.]++$ | from\ [\w.]++\ import\  | (?:const|let|var)\ \w++\ =
           | [\w.-]++\ ?=\ ?\S | [\w.]++\(.*\)$ | (?:SELECT|CREATE|INSERT)\ [A-Za-z*] )
    | \s++ (?:-\ )? [a-z_-]++ :(?:\ \S++)?$     # A nested key of YAML
    | .* (?:\ \{|\);)$ | \s++"[^"]*+",$ | \s*+[\])}]++[,;]?$
    """,
    re.VERBOSE,
)
_CODE_OPENINGS = ("#!/", '"""', "/*", "<?php")
_SAMPLE_LINES = 60
_SAMPLE_WIDTH = 2_000


def refusal(kind: str, fix: str = _EXPORT) -> Invalid:
    return Invalid(f"it seems to be {kind}. {fix}")


def text_of(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """Decodes the bytes and normalizes line ends. Raises `Invalid` for an empty or binary file."""
    for signature, kind, fix in _SIGNATURES:
        if re.match(signature, data, re.DOTALL):
            raise refusal(kind, fix)
    text = plain_text(decode(data, encoding, notes), _EXPORT)
    if not text.strip():
        raise refusal("empty")
    return text


def refuse_other_text(text: str) -> None:
    if _CHAT.match(text):
        raise refusal(
            "Zoom's chat export, which holds what was typed and not what was said",
            "Give the recording's audio transcript (vtt), or the saved captions.",
        )
    if _MARKUP.match(text):
        raise refusal("a web page or XML")
    sample = _sample(text)
    code = sum(bool(_CODE.match(line)) for line in sample)
    if code > len(sample) * 0.3 or text.startswith(_CODE_OPENINGS):
        raise refusal("source code or a file of settings")
    if any(_is_table(sample, delimiter) for delimiter in ",;\t|"):
        raise refusal(
            "a table, such as CSV",
            f"{_EXPORT} A table of choices is for `sync-hermes import`.",
        )


def _sample(text: str) -> list[str]:
    start = text.lstrip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    return [line[:_SAMPLE_WIDTH].rstrip(" ") for line in start if line.strip()]


def _is_table(sample: list[str], delimiter: str) -> bool:
    rows = list(csv.reader(sample, delimiter=delimiter))
    # Speech has commas too, but with a space after them. A cell that ends in a colon is a name.
    widths = Counter(
        len(row)
        for row in rows
        if len(row) > 1
        and (delimiter == "|" or not row[1].startswith(" "))
        and not any(cell.endswith(":") or ": " in cell[:40] for cell in row[:2])
        and "-->" not in row[1]
    )
    return max(widths.values(), default=0) > max(len(rows) * 0.6, 1)
