"""Bytes as text, in whichever encoding they were saved."""

import codecs
import re

from sync_hermes.choices.readers.cells import quoted, with_line_feeds
from sync_hermes.choices.readers.formats import refuse_other_text, unfenced
from sync_hermes.core.errors import Invalid

_FIX = "Save it as UTF-8, or name its encoding with --encoding."

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# What spreadsheets write. Left to choose among all encodings, a detector picks exotic ones.
_LEGACY = [
    *("cp932", "cp949", "cp950", "gb18030", "cp874", "mac_roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
]
_CELL_BREAK = re.compile(rb'[\r\n\t,;"]+')
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
# What other encodings look like when taken for cp1252.
_NOT_WESTERN = re.compile(
    r"""
    [À-ÿ]{4,} | \b[À-ÿ]{2,}\b           # Words made of accented letters
    | (?<=[a-z])[À-ÞŒŠŽŸ]               # A capital within a word
    | (?<=\w)[¡-¬®±-³µ-¿](?=[^\W\d])    # A symbol within a word
    | [ƒˆ˜‚†‡‰¤¦¨¬¯¶¸\ufffd]            # Signs that nobody types
    """,
    re.VERBOSE,
)
_EVERYDAY = re.compile("[à-öø-ÿßÄÖÜÉ‘’“”–—…]")
_SAMPLE = 1_000_000


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, with line feeds for line ends. An encoding that had to be guessed is noted."""
    encoding = encoding or _unicode_encoding(data)
    if encoding is None:
        encoding = _legacy_encoding(data)
        notes.append(f"Read as {encoding}, a guess. If letters look wrong, give --encoding.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Invalid(f"line {line} is not valid {encoding}. {_FIX}") from None
    except (LookupError, ValueError):
        raise Invalid(
            f"--encoding {quoted(encoding)} is not known. Give one such as utf-8, cp1252 or big5."
        ) from None
    # Old Windows tools end a file with Ctrl-Z.
    text = unfenced(with_line_feeds(text.lstrip("\ufeff").rstrip("\x1a")))
    refuse_other_text(text)
    return text


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # In UTF-16, each separator, digit and Latin letter has a zero byte on the same side.
    start = data[:1_000]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if abs(even - odd) > 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8" if _is_mostly_utf8(data) else None


def _is_mostly_utf8(data: bytes) -> bool:
    """Damaged UTF-8 counts, to be refused by line: another encoding would garble all the rest."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return damaged <= beyond_ascii / 2


def _legacy_encoding(data: bytes) -> str:
    # Ids and dates are ASCII in every encoding, and would drown the words that tell them apart.
    first = re.search(rb"[\x80-\xff]", data)
    start = max(first.start() - 200, 0) if first else 0
    cells = _CELL_BREAK.split(data[start : start + _SAMPLE] + b"\n")
    if len(data) > start + _SAMPLE and len(cells) > 2:
        del cells[-2]  # It may end in half a character.
    words = b"\n".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
    if _looks_western(words.decode("cp1252", "replace")):
        return "cp1252"
    if _is_everyday_western(words.decode("mac_roman")):
        return "mac_roman"

    from charset_normalizer import from_bytes

    if guess := from_bytes(words, cp_isolation=_LEGACY).best():
        return guess.encoding
    refuse_other_text(data[:_SAMPLE].decode("latin-1"))
    raise Invalid(f"its encoding could not be told. {_FIX}")


def _looks_western(text: str) -> bool:
    """Detectors often mistake a few accents or curly quotes for another alphabet."""
    strange = sum(len(found) for found in _NOT_WESTERN.findall(text))
    return strange <= len(_BEYOND_ASCII.findall(text)) / 10


def _is_everyday_western(text: str) -> bool:
    """A stricter test, for the rarer encoding that Excel on a Mac saves."""
    everyday = len(_EVERYDAY.findall(text))
    return everyday >= len(_BEYOND_ASCII.findall(text)) * 0.9 and _looks_western(text)
