"""The skill `sync-profile`, and its copy in a host's skills folder."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from sync_hermes.core.files import replace_file

NAME = "sync-profile"

_INSTALLED_DIGEST = ".installed-sha256"


def text() -> str:
    return (Path(__file__).parent / "skills" / NAME / "SKILL.md").read_text(encoding="utf-8")


def description() -> str:
    return str(re.findall(r"^description: (.+)$", text(), re.MULTILINE)[0])


def path_in(skills: Path) -> Path:
    return skills / NAME / "SKILL.md"


def install(skills: Path) -> list[str]:
    """Says where an edited copy was kept, if there was one."""
    path = path_in(skills)
    kept = _set_aside_if_edited(path)
    replace_file(path, text())
    replace_file(path.with_name(_INSTALLED_DIGEST), _digest(text().encode()))
    return kept


def uninstall(skills: Path) -> list[str]:
    path = path_in(skills)
    kept = _set_aside_if_edited(path)
    path.unlink(missing_ok=True)
    path.with_name(_INSTALLED_DIGEST).unlink(missing_ok=True)
    with suppress(OSError):  # It holds files that are not ours.
        path.parent.rmdir()
    return kept


def _set_aside_if_edited(path: Path) -> list[str]:
    if not path.exists():
        return []
    noted = path.with_name(_INSTALLED_DIGEST)
    digest = _digest(path.read_bytes())
    if digest in (_digest(text().encode()), noted.exists() and noted.read_text()):
        return []
    kept = path.replace(path.with_name(f"SKILL.md.edited-{digest[:8]}"))
    return [f"The skill had been edited. That version is kept as {kept}."]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
