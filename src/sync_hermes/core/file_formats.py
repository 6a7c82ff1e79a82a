"""Detects a file's format from its content, since files are often misnamed."""

import re

from sync_hermes.core.errors import Invalid

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old Excel file (xls), or a workbook with a password",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"\x1f\x8b": "a gzip archive, to be unpacked first",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3": "a SQLite database",
    b"{\\rtf": "a rich text document",
    b"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
}
_MARKUP = re.compile(r"\s*<(!doctype|html|table|\?xml)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
# A bracket alone is not enough: a table's title may be "[Draft] Votes".
_JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*[\[{\]])""")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENS_JSON = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)
_FENCED = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
_START = 4_096


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_json(text: str, name: str) -> bool:
    if _JSON.match(text):
        return True
    return name.lower().endswith(_JSON_SUFFIXES) and bool(_OPENS_JSON.search(text[:_START]))


def refuse_other_formats(data: bytes, fix: str) -> None:
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Invalid(f"it is {kind}. {fix}")


def plain_text(text: str, fix: str) -> str:
    """Returns the text without a surrounding code fence. Raises for HTML, XML or binary data."""
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]  # With the fence's line breaks, so that lines keep their numbers.
    start = text[:_START]
    if _MARKUP.match(start):
        raise Invalid(f"it is a web page or XML. {fix}")
    if len(_CONTROL.findall(start)) > len(start) / 20:
        raise Invalid(f"it is not text. {fix}")
    return text
