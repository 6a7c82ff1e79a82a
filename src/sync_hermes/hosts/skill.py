"""Installs and uninstalls Sync's own skills in a host's skills folder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.files import replace_file
from sync_hermes.core.ids import sha256_of_text
from sync_hermes.standalone.plugin.locks.local_copy import LocalCopy
from sync_hermes.standalone.shared.skills.learned import LEARNED, without_learned

_INSTALLED_DIGEST = ".installed-sha256"


class Skill(NamedTuple):
    name: str

    def text(self) -> str:
        return self.path_in(Path(__file__).with_name("skills")).read_text(encoding="utf-8")

    def description(self) -> str:
        return str(re.findall(r"^description: (.+)$", self.text(), re.MULTILINE)[0])

    def is_current_in(self, skills: Path) -> bool:
        return without_learned(_read(self.path_in(skills))) == self.text()

    def path_in(self, skills: Path) -> Path:
        return skills / self.name / "SKILL.md"


PROFILE = Skill("sync-profile")
SKILLS = (PROFILE, Skill("sync-tasks"))
DELEGATION = Skill("hermes-delegation")  # Installed only when asked for.


def install(skills: Path, wanted: Sequence[Skill] = SKILLS) -> list[str]:
    """Installs the skills, and returns remarks. Learned sections and locked skills are kept."""
    locked = locked_in(skills)
    ours = [skill for skill in wanted if skill.name not in locked]
    learned = {skill: "".join(LEARNED.findall(_read(skill.path_in(skills)))) for skill in ours}
    remarks = _set_aside_edited(skills, ours)
    for skill in ours:
        path = skill.path_in(skills)
        replace_file(path, skill.text() + learned[skill])
        replace_file(path.with_name(_INSTALLED_DIGEST), sha256_of_text(skill.text()))
    stay = [skill.name for skill in wanted if skill not in ours and not skill.is_current_in(skills)]
    return remarks + [f"{name} is locked, and so stays as it is." for name in stay]


def locked_in(skills: Path) -> set[str]:
    """Returns the names of the locked skills, as of the last sync with the service."""
    copy = LocalCopy(skills)
    copy.load()
    return {entry.name for entry in copy.entries.values() if entry.locked}


def uninstall(skills: Path) -> list[str]:
    kept = _set_aside_edited(skills, SKILLS)
    for path in (skill.path_in(skills) for skill in SKILLS):
        path.unlink(missing_ok=True)
        path.with_name(_INSTALLED_DIGEST).unlink(missing_ok=True)
        with suppress(OSError):  # It holds files that are not ours.
            path.parent.rmdir()
    return kept


def _set_aside_edited(skills: Path, ours: Sequence[Skill]) -> list[str]:
    remarks = []
    for skill in (skill for skill in ours if skill.path_in(skills).exists()):
        path = skill.path_in(skills)
        noted = path.with_name(_INSTALLED_DIGEST)
        digest = sha256_of_text(without_learned(_read(path)))
        if digest not in (sha256_of_text(skill.text()), noted.exists() and noted.read_text()):
            kept = path.replace(path.with_name(f"SKILL.md.edited-{digest[:8]}"))
            remarks.append(f"{skill.name} had been edited. That version is kept as {kept}.")
    return remarks


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""
