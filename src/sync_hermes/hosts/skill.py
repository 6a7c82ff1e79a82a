"""Our skills, and their copies in a host's skills folder."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.files import replace_file
from sync_hermes.hosts.plugin.locks.local_copy import LocalCopy

# Around the section that `skill suggest` writes. The rest of a skill is its author's.
LEARNED_START, LEARNED_END = "<!-- sync-hermes: learned -->", "<!-- sync-hermes: end -->"

_LEARNED = re.compile(rf"(?:\r?\n)?{LEARNED_START}(?:(?!<!--).)*{LEARNED_END}(?:\r?\n)?", re.DOTALL)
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


def without_learned(text: str) -> str:
    return _LEARNED.sub("", text)


def install(skills: Path, wanted: Sequence[Skill] = SKILLS) -> list[str]:
    """Says where edited copies were kept. A learned section stays, and a locked skill."""
    locked = locked_in(skills)
    ours = [skill for skill in wanted if skill.name not in locked]
    learned = {skill: "".join(_LEARNED.findall(_read(skill.path_in(skills)))) for skill in ours}
    remarks = _set_aside_edited(skills, ours)
    for skill in ours:
        path = skill.path_in(skills)
        replace_file(path, skill.text() + learned[skill])
        replace_file(path.with_name(_INSTALLED_DIGEST), _digest(skill.text()))
    stay = [skill.name for skill in wanted if skill not in ours and not skill.is_current_in(skills)]
    return remarks + [f"{name} is locked, and so stays as it is." for name in stay]


def locked_in(skills: Path) -> set[str]:
    """As of the folder's last exchange with the service."""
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
        noted, digest = path.with_name(_INSTALLED_DIGEST), _digest(without_learned(_read(path)))
        if digest not in (_digest(skill.text()), noted.exists() and noted.read_text()):
            kept = path.replace(path.with_name(f"SKILL.md.edited-{digest[:8]}"))
            remarks.append(f"{skill.name} had been edited. That version is kept as {kept}.")
    return remarks


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
