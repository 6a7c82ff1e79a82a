"""A skill's name, files and size limits. The plugin and the service both use these rules."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

MAIN = "SKILL.md"
MAX_FILES = 2_000
MAX_FILE_BYTES = 10 << 20
MAX_SKILL_BYTES = 20 << 20
MAX_DEPTH = 16

# Hermes looks for no skill below these folders of a skill.
SUPPORT = frozenset({"references", "templates", "assets", "scripts"})
# Neither versioned nor locked: what tools leave behind, and what may hold secrets.
_IGNORED = frozenset(
    {".git", ".github", ".hub", ".archive", ".venv", "venv", "node_modules", "site-packages"}
    | {"__pycache__", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
    | {".DS_Store", "Thumbs.db", ".env", ".installed-sha256"}
)
_DRAFT = re.compile(r"\..+\.(?:swp|tmp(?:\.?[a-z0-9_]{8})?)")  # Temporary and swap files.
_SECRETS = re.compile(r"\.env\.(?!(?:.*\.)?(?:example|sample|template|tmpl|dist)$).+")
_NAME = re.compile(r"\w(?:[\w .+@-]{0,98}[\w+-])?")
_FRONT_MATTER = re.compile(r"\s*---(.*?)\n---", re.DOTALL)
_NAME_FIELD = re.compile(r"""(?:^|[{,]\s*)["']?name["']?\s*:""", re.MULTILINE)
_OWN_NAME_FIELD = re.compile(r"""^["']?name["']?\s*:""", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")


class File(NamedTuple):
    content: bytes
    executable: bool = False

    @property
    def mark(self) -> str:
        """Identifies the file: the content's SHA-256, plus `x` if it is executable."""
        return hashlib.sha256(self.content).hexdigest() + "x" * self.executable


Files = dict[str, File]  # By path. A deleted skill has none.
Manifest = dict[str, str]  # Maps each path to its file's mark.


def manifest_of(files: Mapping[str, File]) -> Manifest:
    return {path: file.mark for path, file in files.items()}


def folded(name: str) -> str:
    """Normalizes a name as a case-insensitive file system would."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_ignored(name: str) -> bool:
    return name in _IGNORED or (
        name.startswith(".") and bool(_DRAFT.fullmatch(name) or _SECRETS.fullmatch(name))
    )


def is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None and not is_ignored(name)


def fault_in(paths: Collection[str]) -> str | None:
    """Returns why these paths cannot be a skill's files on every system, or None."""
    if len(paths) > MAX_FILES:
        return f"it has over {MAX_FILES:,} files"
    return next((f"the path {path[:80]!r} {fault}" for path, fault in unfit(paths)), None)


def unfit(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each path that cannot be versioned, with the reason. The rest do not clash."""
    taken: dict[str, tuple[str, bool]] = {}
    for path in paths:
        parts = path.split("/")
        if fault := _fault_in(parts):
            yield path, fault
            continue
        for depth in range(1, len(parts) + 1):
            place = "/".join(parts[:depth]), depth == len(parts)
            if taken.setdefault(folded(place[0]), place) != place:
                yield path, "clashes with another, if only by letter case"
                break


def _fault_in(parts: list[str]) -> str | None:
    if any(not part.strip(". ") for part in parts):
        return "must stay inside the skill's folder, as in references/notes.md"
    if any("\\" in part or ":" in part for part in parts):
        return "has a colon or a backslash, which not every system allows"
    if not all(_is_printable(part) and len(part.encode()) <= 255 for part in parts):
        return "has a control character, or a name of over 255 bytes"
    if len(parts) > MAX_DEPTH or sum(map(len, parts)) > 700:
        return f"is over {MAX_DEPTH} folders deep, or 700 characters long"
    if any(map(is_ignored, parts)):
        return "is of a kind that is never versioned"
    if parts[-1] == MAIN and parts[0] not in (MAIN, *SUPPORT):
        return "would make a second skill inside this one"
    return None


def _is_printable(name: str) -> bool:
    """Like `isprintable`, but allows any space: macOS puts a narrow one in screenshot names."""
    return name.isprintable() or all(
        one.isprintable() or unicodedata.category(one) == "Zs" for one in name
    )


def fault_in_sizes(sizes: Collection[int]) -> str | None:
    if max(sizes, default=0) > MAX_FILE_BYTES or sum(sizes) > MAX_SKILL_BYTES:
        return (
            f"a file may be {MAX_FILE_BYTES >> 20} MB, and all together {MAX_SKILL_BYTES >> 20} MB"
        )
    return None


def may_name(path: str) -> bool:
    """Whether Hermes could load this file by its name, as an old-style single-file skill."""
    return path.endswith(".md") and path.partition("/")[0] not in SUPPORT


def claims(name: str, files: Mapping[str, File]) -> set[str]:
    """Returns every case-folded name under which Hermes would find something in this skill."""
    names = {name} if files else set()
    for path in filter(may_name, files):
        stem = path.rpartition("/")[2].removesuffix(".md")
        names |= _declared(files[path].content) if path == MAIN else {stem}
    return set(map(folded, names))


def own_name(main: bytes) -> str | None:
    """Returns the case-folded name in the front matter. It must be exact: a lock protects it."""
    value = next(_values(_OWN_NAME_FIELD, main), "")
    return folded(" ".join(_words(value))) or None


def _declared(content: bytes) -> set[str]:
    """Returns every name that the front matter might declare: too many, for lack of a parser."""
    names = set()
    for value in _values(_NAME_FIELD, content):
        words = _words(value)
        names |= {" ".join(words), *(words if re.search(r"[!&,{|>]", value) else ())}
    return names


def _values(field: re.Pattern[str], content: bytes) -> Iterator[str]:
    front = _FRONT_MATTER.match(content[:64_000].decode("utf-8-sig", errors="replace"))
    for rest in field.split(front[1] if front else "")[1:]:
        value = re.split(r"\n(?=\S)", rest)[0]
        yield _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), value)


def _words(value: str) -> list[str]:
    """Splits a YAML value into words, without a comment or the `>-` that opens a block."""
    return re.findall(r"[\w.+@-]+", re.sub(r"\s#.*|^\s*[|>][+\d-]*", "", value))


def to_wire(files: Mapping[str, File]) -> dict[str, Any]:
    texts, binary = {}, {}
    for path, file in sorted(files.items()):
        if (text := text_of(file.content)) is None:
            binary[path] = base64.b64encode(file.content).decode()
        else:
            texts[path] = text
    executable = [path for path in sorted(files) if files[path].executable]
    return {"files": texts, "binary": binary, "executable": executable}


def from_wire(
    texts: Mapping[str, str], binary: Mapping[str, str], executable: Iterable[str]
) -> Files:
    """Decodes files. Raises `ValueError` for invalid Base64 or Unicode."""
    contents = {path: text.encode() for path, text in texts.items()}
    contents |= {path: base64.b64decode(data, validate=True) for path, data in binary.items()}
    runs = set(executable)
    return {path: File(content, path in runs) for path, content in contents.items()}


def text_of(content: bytes) -> str | None:
    try:
        return None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return None
