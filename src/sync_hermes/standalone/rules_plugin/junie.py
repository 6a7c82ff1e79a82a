"""A project's task directives, in its `.junie` folder."""

from functools import lru_cache
from pathlib import Path

from ..shared import hermes
from ..shared.secrets import redacted
from .events import Turn
from .project.disk import decoded

FILES = ("guidelines.md", "checklist-updates.md", "verification.md", "handoff.md")
_LONGEST = 8_000  # Bytes read from each file.
_MANIFESTS = ("package.json", "Cargo.toml", "go.mod", "pyproject.toml")


def junie_files(turn: Turn) -> dict[str, str]:
    """Maps each file's name to its text. The folder nearest to the working folder wins."""
    if not turn.rules["directives.junie"] or hermes.ignores_personal_files():
        return {}
    folders, found = _up_to_root(turn.folder), {}
    private = turn.places.memory.parent.resolve()
    for name in FILES:
        texts = (_read(folder / ".junie" / name, folders[-1], private) for folder in folders)
        if text := next(filter(None, texts), None):
            found[name] = text
    return found


def _up_to_root(folder: Path) -> list[Path]:
    folders = [folder, *folder.parents]
    for marks in ((".git",), _MANIFESTS):
        for depth, one in enumerate(folders):
            try:
                if any((one / mark).exists() for mark in marks):
                    return folders[: depth + 1]
            except OSError:
                break
    return [folder]


def _read(path: Path, root: Path, private: Path) -> str:
    try:
        path = path.resolve()
        is_within = path.is_relative_to(root) and not path.is_relative_to(private)
        if not (is_within and path.suffix == ".md" and path.is_file()):
            return ""
        with path.open("rb") as file:
            return _fit_for_a_prompt(file.read(_LONGEST + 1))
    except (OSError, RuntimeError):  # RuntimeError is a loop of links.
        return ""


@lru_cache(maxsize=64)
def _fit_for_a_prompt(content: bytes) -> str:
    text = redacted(decoded(content[:_LONGEST]))
    if hermes.looks_injected(text):
        return ""
    return f"{text}\n[Cut short. The file has the rest.]" if len(content) > _LONGEST else text
