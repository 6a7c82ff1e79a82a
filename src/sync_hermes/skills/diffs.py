"""How two states of a skill differ, with nothing in the change hidden from who reads it."""

import codecs
import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress

from sync_hermes.hosts.plugin.locks.files import File, text_of

_CONTEXT = 3
_MOST_COMPARED = 3_000  # Lines. Matching is quadratic, so past this a part is replaced whole.
_UNUSUAL = re.compile(r"[^\t\n\r -~]|\r(?!\n)")
_HIDDEN = ("Cc", "Cf", "Co", "Cn", "Zl", "Zp")
_NOISE = re.compile("[\0-\x08\x0e-\x1f\udc80-\udcff]")
_MOST_NOISE = 0.3  # Compressed data has over half.
_RUN_OR_READ = (".md", ".sh", ".bash", ".py", ".js", ".ts", ".rb", ".pl", ".ps1", ".bat")
_MARKS = ("\udcff\udcfe", "\udcfe\udcff")  # Of UTF-16, read as bytes.
_WORD = re.compile(rb"[\t\n -~]{3}")
_HUNK = re.compile(r"(?<=[-+])\d+")


def changed_paths(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    return sorted(path for path in {*before, *after} if before.get(path) != after.get(path))


def diff(before: Mapping[str, File], after: Mapping[str, File]) -> str:
    lines = [
        line
        for path in changed_paths(before, after)
        for line in _of_file(path, before.get(path), after.get(path))
    ]
    return _UNUSUAL.sub(_shown, "".join(lines))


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
        # A shell ignores the mark, and would run what reads as Chinese in UTF-16.
        if not (wide[1] and _WORD.search(after)):
            return
        yield "Read as bytes:\n"
    # Stray bytes must not hide a file's words: a model would still read them, and a shell run them.
    was_text = _is_text(path, old_text)
    if any(wide) or _is_text(path, new_text) or (before and was_text):
        yield from _compared(old_text if was_text else "", new_text)


def _as_utf8(content: bytes) -> str:
    """A byte that is no UTF-8 stays itself, so that a change to it shows."""
    return content.decode(errors="surrogateescape")


def _as_utf16(content: bytes) -> str | None:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(UnicodeDecodeError):
            return content.decode("utf-16")
    return None


def _is_text(path: str, text: str) -> bool:
    if path.lower().endswith(_RUN_OR_READ) or text.startswith(("#!", *_MARKS)):
        return True
    return len(text) - len(_NOISE.sub("", text)) <= _MOST_NOISE * len(text)


def _compared(old: str, new: str) -> Iterator[str]:
    for line in _hunks(_lines(old), _lines(new)):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    start = max(_alike(old, new) - _CONTEXT, 0)
    old, new = old[start:], new[start:]
    end = max(_alike(old[_CONTEXT:][::-1], new[_CONTEXT:][::-1]) - _CONTEXT, 0)
    old, new = old[: len(old) - end], new[: len(new) - end]
    if min(len(old), len(new)) > _MOST_COMPARED:
        yield f"@@ -{start + 1},{len(old)} +{start + 1},{len(new)} @@\n"
        yield from (*(f"-{line}" for line in old), *(f"+{line}" for line in new))
        return
    for line in list(difflib.unified_diff(old, new, n=_CONTEXT))[2:]:
        is_heading = line.startswith("@@")
        yield _HUNK.sub(lambda number: str(int(number[0]) + start), line) if is_heading else line


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(old), len(new)))


def _shown(found: re.Match[str]) -> str:
    if "\udc80" <= found[0] <= "\udcff":
        return f"<0x{ord(found[0]) - 0xDC00:02X}>"
    is_variation = "\U000e0100" <= found[0] <= "\U000e01ef"
    is_hidden = unicodedata.category(found[0]) in _HIDDEN or is_variation
    return f"<U+{ord(found[0]):04X}>" if is_hidden else found[0]
