"""Our skills, and their copies in a host's skills folder."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.files import replace_file

_INSTALLED_DIGEST = ".installed-sha256"


class Skill(NamedTuple):
    name: str

    def text(self) -> str:
        return self.path_in(Path(__file__).with_name("skills")).read_text(encoding="utf-8")

    def description(self) -> str:
        return str(re.findall(r"^description: (.+)$", self.text(), re.MULTILINE)[0])

    def path_in(self, skills: Path) -> Path:
        return skills / self.name / "SKILL.md"


PROFILE = Skill("sync-profile")
SKILLS = (PROFILE, Skill("sync-tasks"))


def install(skills: Path) -> list[str]:
    """Says where edited copies were kept."""
    kept = _set_aside_edited(skills)
    for skill in SKILLS:
        path = skill.path_in(skills)
        replace_file(path, skill.text())
        replace_file(path.with_name(_INSTALLED_DIGEST), _digest(skill.text().encode()))
    return kept


def uninstall(skills: Path) -> list[str]:
    kept = _set_aside_edited(skills)
    for path in (skill.path_in(skills) for skill in SKILLS):
        path.unlink(missing_ok=True)
        path.with_name(_INSTALLED_DIGEST).unlink(missing_ok=True)
        with suppress(OSError):  # It holds files that are not ours.
            path.parent.rmdir()
    return kept


def _set_aside_edited(skills: Path) -> list[str]:
    remarks = []
    for skill in (skill for skill in SKILLS if skill.path_in(skills).exists()):
        path = skill.path_in(skills)
        noted, digest = path.with_name(_INSTALLED_DIGEST), _digest(path.read_bytes())
        if digest not in (_digest(skill.text().encode()), noted.exists() and noted.read_text()):
            kept = path.replace(path.with_name(f"SKILL.md.edited-{digest[:8]}"))
            remarks.append(f"{skill.name} had been edited. That version is kept as {kept}.")
    return remarks


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
