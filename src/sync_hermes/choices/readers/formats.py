"""Which format a file is in. Its content decides, since files are often misnamed."""

import re

from sync_hermes.core.errors import Invalid

SAVE_AS = "Save the choices as CSV, TSV, xlsx, JSON or JSON Lines."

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


def unfenced(text: str) -> str:
    """Text pasted from a chat, without its code fence. Its lines keep their numbers."""
    fenced = _FENCED.fullmatch(text)
    return fenced[1] if fenced else text


def refuse_other_formats(data: bytes) -> None:
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Invalid(f"it is {kind}. {SAVE_AS}")


def refuse_other_text(text: str) -> None:
    if not text or text.isspace():
        raise Invalid("it is empty. Give a file with a header and at least one choice.")
    start = text[:_START]
    if _MARKUP.match(start):
        raise Invalid(f"it is a web page or XML. {SAVE_AS}")
    if len(_CONTROL.findall(start)) > len(start) / 20:
        raise Invalid(f"it is not text. {SAVE_AS}")
