"""Turns the bytes of a user's file into text, in whichever encoding it was saved."""

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten, with_line_feeds

_FIX = "Save it as UTF-8, or name its encoding with --encoding."

# The encodings that editors and spreadsheets write. Given all, chardet may pick an exotic one.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("ascii", "cp932", "cp949", "cp950", "gb18030", "cp874", "mac_roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)


class EncodingError(Invalid):
    """The bytes are not text in the encoding that was named or detected."""


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """Returns the text with LF line ends. If the encoding was guessed, adds a note to `notes`."""
    encoding = encoding or _detect(data, notes)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = with_line_feeds(data[: error.start].decode(encoding, "replace"))
        line = before.count("\n") + 1
        raise EncodingError(f"line {line} is not valid {encoding}. {_FIX}") from None
    except (LookupError, ValueError):
        raise EncodingError(
            f"--encoding {shorten(encoding)!r} is not known. "
            "Give one such as utf-8, cp1252 or big5."
        ) from None
    # Old Windows tools end a file with Ctrl-Z.
    return with_line_feeds(text.lstrip("\ufeff").rstrip("\x1a"))


def _detect(data: bytes, notes: list[str]) -> str:
    import chardet  # Imported late, so that it does not slow every command's start.

    # chardet gets the whole file, since the first accent may be in the last row. It gets no
    # carriage returns, which would make it guess Mac Roman for any text with such line ends.
    encoding = chardet.detect(
        data.replace(b"\r", b"\n"),
        max_bytes=len(data) + 1,
        include_encodings=_CANDIDATES,
        compat_names=False,
    )["encoding"]
    if encoding and encoding.startswith(("utf-16", "utf-32")):
        return encoding
    if _is_mostly_utf8(data):
        return "utf-8"
    if encoding is None:
        raise EncodingError(f"it is not text, or its encoding is a rare one. {_FIX}")
    notes.append(f"Read as {encoding}, a guess. If letters look wrong, give --encoding.")
    return encoding


def _is_mostly_utf8(data: bytes) -> bool:
    """Returns whether the data is UTF-8, apart from a few damaged bytes.

    chardet would read such a file as cp1252 and garble every accent. We reject it instead, with the
    number of the damaged line.
    """
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return damaged <= beyond_ascii / 2
