"""Reads and atomically writes text files. A crash leaves either the old content or the new."""

import json
import os
import stat
import tempfile
from pathlib import Path

from sync_hermes.core.errors import Invalid, TooLarge


def read_text(path: Path, megabytes: int = 5) -> str:
    """Returns the file's text with its line ends unchanged, or "" if the file does not exist."""
    try:
        with path.open("rb") as file:
            content = file.read((megabytes << 20) + 1)
    except FileNotFoundError:
        return ""
    if len(content) > megabytes << 20:
        raise TooLarge(f"{path} is over {megabytes} MB. Is it the right file?")
    try:
        return content.decode(json.detect_encoding(content))  # UTF-8, 16 or 32.
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8, and run this again.") from None


def replace_file(path: Path, text: str, *, secret: bool = False) -> None:
    """Replaces the file atomically, following a symbolic link.

    The file keeps its mode, unless `secret` is set. Then only its owner can read it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(path, text)
    if not secret:
        draft.chmod(stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644)
    draft.replace(path)


def create_secret_file(path: Path, text: str) -> None:
    """Creates a file that only its owner can read, unless it exists.

    Safe against a racing writer.
    """
    draft = _draft_beside(path, text)
    try:
        os.link(draft, path)
    except FileExistsError:
        pass
    finally:
        draft.unlink()


def _draft_beside(path: Path, text: str) -> Path:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    return Path(name)
