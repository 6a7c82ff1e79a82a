"""Diffs two versions of a skill, and makes hidden characters and stray bytes visible."""

import codecs
import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, islice

from sync_hermes.standalone.shared.skills.files import File, text_of

MOST_BYTES = 48 << 20  # The largest skill, replaced whole, is within this.
MOST_BYTES_IN_REPLY = 1 << 20  # For the diff in the reply to a change.

_CUT = "\nThe rest of this diff is left out, since it is too long.\n"
_MOST_LINES = 2_000_000  # In both versions together. Beyond this, a file is shown as replaced.
_LONG = 10_000
_PART = re.compile(rf".{{1,{_LONG}}}\n?", re.DOTALL)  # Never splits CR from LF.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 3
_MOST_COMPARED = 3_000  # Lines. Matching is quadratic, so a longer part is shown as replaced.
_UNUSUAL = re.compile(r"[^\t\n\r -~]|\r(?!\n)")
_HIDDEN = ("Cc", "Cf", "Co", "Cn", "Zl", "Zp")
_NOISE = dict.fromkeys([*range(0x09), *range(0x0E, 0x20), *range(0xDC80, 0xDD00)])
_MOST_NOISE = 0.3  # In compressed data, over half of the characters are noise.
_RUN_OR_READ = (".md", ".sh", ".bash", ".py", ".js", ".ts", ".rb", ".pl", ".ps1", ".bat")
_MARKS = ("\udcff\udcfe", "\udcfe\udcff")  # UTF-16 byte order marks, decoded as UTF-8.
_WORD = re.compile(rb"[\t\n -~]{3}")
_HUNK = re.compile(r"(?<=[-+])\d+")


def changed_paths(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    return sorted(path for path in {*before, *after} if before.get(path) != after.get(path))


def diff(before: Mapping[str, File], after: Mapping[str, File], most: int = MOST_BYTES) -> str:
    """Returns a unified diff. After `most` bytes it is cut off, with a note that says so."""
    written = bytearray()
    for part in _parts(before, after):
        written += part
        if len(written) > most:
            return written.decode() + _CUT
    return written.decode()


def is_shown_whole(before: Mapping[str, File], after: Mapping[str, File]) -> bool:
    return all(size <= MOST_BYTES for size in accumulate(map(len, _parts(before, after))))


def _parts(before: Mapping[str, File], after: Mapping[str, File]) -> Iterator[bytes]:
    for path in changed_paths(before, after):
        for line in _of_file(path, before.get(path), after.get(path)):
            for part in _PART.findall(line) if len(line) > _LONG else (line,):
                yield _UNUSUAL.sub(_shown, part).encode()


def _of_file(path: str, old: File | None, new: File | None) -> Iterator[str]:
    yield f"--- {f'a/{path}' if old else '/dev/null'}\n"
    yield f"+++ {f'b/{path}' if new else '/dev/null'}\n"
    if new and new.executable != bool(old and old.executable):
        yield f"It is {'now' if new.executable else 'no longer'} executable.\n"
    before, after = (file.content if file else b"" for file in (old, new))
    if before == after:
        return
    if text_of(before) is not None and text_of(after) is not None:
        yield from _compared(before.decode(), after.decode())
        return
    yield f"It is not plain UTF-8, and changes from {len(before):,} bytes to {len(after):,}.\n"
    wide = _as_utf16(before), _as_utf16(after)
    old_text, new_text = _as_utf8(before), _as_utf8(after)
    if any(wide):
        yield "Read as UTF-16, where it has that mark:\n"
        yield from _compared(wide[0] or old_text, wide[1] or new_text)
        # A shell ignores the byte order mark, and would run ASCII that UTF-16 shows as Chinese.
        if not (wide[1] and _WORD.search(after)):
            return
        yield "Read as bytes:\n"
    # Stray bytes must not hide a file's words: a model would still read them, and a shell run them.
    was_text = _is_text(path, old_text)
    if any(wide) or _is_text(path, new_text) or (before and was_text):
        yield from _compared(old_text if was_text else "", new_text)


def _as_utf8(content: bytes) -> str:
    """Decodes UTF-8 but preserves invalid bytes, so that a change to one shows in the diff."""
    return content.decode(errors="surrogateescape")


def _as_utf16(content: bytes) -> str | None:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(UnicodeDecodeError):
            return content.decode("utf-16")
    return None


def _is_text(path: str, text: str) -> bool:
    if path.lower().endswith(_RUN_OR_READ) or text.startswith(("#!", *_MARKS)):
        return True
    return len(text) - len(text.translate(_NOISE)) <= _MOST_NOISE * len(text)


def _compared(old: str, new: str) -> Iterator[str]:
    if old.count("\n") + new.count("\n") > _MOST_LINES:
        hunks = _replaced(old, new)
    else:
        hunks = _hunks(_LINE.findall(old), _LINE.findall(new))
    for line in hunks:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _replaced(old: str, new: str) -> Iterator[str]:
    """Yields one hunk that replaces the whole file, without holding its lines in a list."""
    gone, come = (text.count("\n") + (text[-1:] not in ("", "\n")) for text in (old, new))
    yield f"@@ -{min(gone, 1)},{gone} +{min(come, 1)},{come} @@\n"
    yield from (f"-{line[0]}" for line in _LINE.finditer(old))
    yield from (f"+{line[0]}" for line in _LINE.finditer(new))


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    start = max(_alike(old, new) - _CONTEXT, 0)
    old, new = old[start:], new[start:]
    end = max(_alike(old[_CONTEXT:][::-1], new[_CONTEXT:][::-1]) - _CONTEXT, 0)
    old, new = old[: len(old) - end], new[: len(new) - end]
    if min(len(old), len(new)) > _MOST_COMPARED:
        yield f"@@ -{start + 1},{len(old)} +{start + 1},{len(new)} @@\n"
        yield from (f"-{line}" for line in old)
        yield from (f"+{line}" for line in new)
        return
    for line in islice(difflib.unified_diff(old, new, n=_CONTEXT), 2, None):
        is_heading = line.startswith("@@")
        yield _HUNK.sub(lambda number: str(int(number[0]) + start), line) if is_heading else line


def _alike(old: list[str], new: list[str]) -> int:
    """Returns the number of lines that both lists start with."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))


def _shown(found: re.Match[str]) -> str:
    if "\udc80" <= found[0] <= "\udcff":
        return f"<0x{ord(found[0]) - 0xDC00:02X}>"
    is_variation = "\U000e0100" <= found[0] <= "\U000e01ef"
    is_hidden = unicodedata.category(found[0]) in _HIDDEN or is_variation
    return f"<U+{ord(found[0]):04X}>" if is_hidden else found[0]
