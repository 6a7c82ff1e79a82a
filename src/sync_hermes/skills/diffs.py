"""How two states of a skill differ, with nothing in the change hidden from who reads it."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping

from sync_hermes.hosts.plugin.locks.files import File, text_of

_CONTEXT = 3
_MOST_COMPARED = 3_000  # Lines. Matching is quadratic, so past this a part is replaced whole.
_UNUSUAL = re.compile(r"[^\t\n\r -~]|\r(?!\n)")
_HIDDEN = ("Cc", "Cf", "Co", "Cn", "Zl", "Zp")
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
    old_text, new_text = text_of(before), text_of(after)
    if before == after:
        return
    if old_text is None or new_text is None:
        yield f"A binary file changes, from {len(before):,} bytes to {len(after):,}.\n"
        # A stray byte must not hide a file's words: a model would still read them.
        if not path.endswith(".md") and new_text is None:
            return
    lines = (_lines(content.decode(errors="replace")) for content in (before, after))
    old_lines, new_lines = lines
    for line in _hunks(old_lines if old_text is not None else [], new_lines):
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
    is_variation = "\U000e0100" <= found[0] <= "\U000e01ef"
    is_hidden = unicodedata.category(found[0]) in _HIDDEN or is_variation
    return f"<U+{ord(found[0]):04X}>" if is_hidden else found[0]
