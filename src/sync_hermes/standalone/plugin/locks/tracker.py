"""Compares a skills folder with the local copy. Each change is queued as a version, or undone."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...shared.skills import files as rules
from ...shared.skills.files import MAIN, Files, folded
from ...shared.skills.scanning import Folder, Known, Scanner
from ...shared.skills.writing import obstacles, set_aside, surplus, write_skill
from .local_copy import Change, DamagedError, Entry, LocalCopy, LockedNames


@dataclass
class Report:
    restored: list[str] = field(default_factory=list)  # Locked skills that were restored.
    sent: list[str] = field(default_factory=list)
    proposed: list[str] = field(default_factory=list)
    fetched: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # Messages about what could not be done.


class SkillTracker:
    """The caller must hold `LocalCopy.opened()` while using these methods."""

    def __init__(self, skills: Path, has_categories: bool) -> None:
        self.scanner, self.copy = Scanner(skills), LocalCopy(skills)
        self.root, self.has_categories, self.names = skills, has_categories, LockedNames(self.copy)

    @property
    def locked(self) -> set[str]:
        return {key for key, entry in self.copy.entries.items() if entry.locked}

    def check(self, reason: str, report: Report) -> list[str]:
        """Queues changes to unlocked skills, and restores locked ones.

        Returns the untracked Markdown files, since any of them may clash with a locked name.
        """
        entries, queued = self.copy.entries, len(self.copy.outbox)
        is_changed = bool(entries) and not self.root.is_dir()
        if is_changed:  # A missing folder is more likely an accident than a deliberate deletion.
            self._put_all_back(report)
        known = self.copy.places
        folders = self.scanner.folders(known)
        found = {key: folders[entry.place] for key, entry in entries.items() if entry.has_place}
        untracked, loose = self._untracked(known, list(found.values()))
        for place, folder in untracked.items():
            key = folded(place.rpartition("/")[2])
            if self._adopt(place, folder, found.get(key), report):
                found[key], is_changed = folder, True
            else:
                loose += _naming(place, {MAIN, *folder.manifest, *folder.strays})
        for key, folder in found.items():
            entry = entries[key]
            is_same = (folder.manifest, folder.link) == (entry.manifest, entry.link)
            if folder.private != entry.private:
                is_changed |= _note_modes(entry, folder, is_same)
            if not entry.locked and (folder.fault or folder.strays):
                report.remarks.append(_unversioned(entry.place, folder))
                loose += _naming(entry.place, folder.strays)
                loose += _naming(entry.place, folder.manifest if folder.fault else ())
                if folder.fault or is_same:
                    continue
            if folder.fault or folder.strays or not is_same:
                self._settle(key, folder, reason, report)
                is_changed = True
        if is_changed or len(self.copy.outbox) != queued:
            self.copy.save()
        return loose

    def hold(self, key: str, files: Files, reason: str) -> None:
        """Queues a change that a lock blocked, to be sent as a proposal."""
        entry = self.copy.entries[key]
        if rules.manifest_of(files) != entry.manifest:
            self.copy.queue(Change(key, self.copy.keep(files), reason, True, entry.version))

    def write(self, entry: Entry, folder: Folder, files: Files, report: Report) -> None:
        """Writes a skill. The caller must have saved its current files, unless it has a fault."""
        path, known = self.root / entry.place, self.copy.places | {entry.place: entry.locked}
        if folder.fault:
            is_new_link = folder.link and folder.link != entry.link
            others = {self.root / place for place in known}
            self._set_aside(entry, [path] if is_new_link else surplus(path, files, others), report)
            folder = self.scanner.folder(entry.place, known)
        elif entry.locked:
            self._set_aside(entry, (path / stray for stray in folder.strays), report)
        self._set_aside(entry, obstacles(self.root, entry.place, folder.manifest, files), report)
        write_skill(path, folder.manifest, files, entry.private)
        # Take the executable bits from the disk, since not every file system has modes.
        written = self.scanner.folder(entry.place, known)
        entry.manifest, entry.link = self.copy.keep(files), written.link
        for one, mark in entry.manifest.items():
            if written.manifest.get(one, "").removesuffix("x") == mark.removesuffix("x"):
                entry.manifest[one] = written.manifest[one]

    def _set_aside(self, entry: Entry, paths: Iterable[Path], report: Report) -> None:
        shelf, is_used = self.copy.shelf / f"{entry.name}-{time.time_ns()}", False
        for path in paths:
            set_aside(path, shelf / path.relative_to(self.root.parent))
            is_used = True
        if is_used:
            report.remarks.append(f"What was in the way of {entry.name} is kept in {shelf}.")

    def _put_all_back(self, report: Report) -> None:
        """Restores the unlocked skills from the local copy, which may be ahead of the service."""
        for entry in self.copy.entries.values():
            if entry.manifest and not entry.locked:
                try:
                    self.write(entry, Folder(), self.copy.files(entry.manifest), report)
                    report.fetched.append(entry.name)
                except (OSError, DamagedError):  # Otherwise it would be sent as a deletion.
                    entry.manifest, entry.behind = {}, True

    def _untracked(
        self, known: Known, tracked: Sequence[Folder]
    ) -> tuple[dict[str, Folder], list[str]]:
        discovered = list(self.scanner.discover(known))
        places = [place for place, is_skill in discovered if is_skill]
        places += [place for folder in tracked for place in folder.nested]
        untracked = {}
        for place in places:  # The loop appends to this list.
            if place not in known:
                untracked[place] = self.scanner.folder(place, known)
                places += untracked[place].nested
        return untracked, [place for place, is_skill in discovered if not is_skill]

    def _adopt(self, place: str, folder: Folder, namesake: Folder | None, report: Report) -> bool:
        """Starts to track a new skill, or follows an unlocked one that was moved."""
        name = place.rpartition("/")[2]
        entry = self.copy.entries.get(folded(name))
        fault = folder.fault
        if not rules.is_name(name):
            fault = "its name is over 100 characters, or has more than letters, digits and `._+@-`"
        elif entry and (entry.locked or (namesake and (namesake.manifest or namesake.fault))):
            fault = f"{entry.place} has the same name"
        elif not fault:
            try:
                if self.names.taken_by(folded(name), self.scanner.read(place, folder.manifest)):
                    fault = "it takes the name of a locked skill"
            except (OSError, DamagedError) as error:
                fault = f"it could not be checked ({error})"
        if fault:
            report.remarks.append(f"{place} is not tracked: {fault}.")
            return False
        self.copy.entries.setdefault(folded(name), Entry(name, place)).place = place
        return True

    def _settle(self, key: str, folder: Folder, reason: str, report: Report) -> None:
        entry = self.copy.entries[key]
        try:
            if entry.locked and folder.strays.keys() & entry.manifest.keys():
                folder.fault = "a file was replaced, which would be proposed as its deletion"
            # A new link could point anywhere, so its target's files are not sent.
            if entry.locked and folder.link and folder.link != entry.link:
                folder.fault = "it has become a link"
            files = {} if folder.fault else self.scanner.read(entry.place, folder.manifest)
            if entry.locked or self.names.taken_by(key, files):
                self._restore(key, folder, files, reason, report)
                return
            before, entry.manifest, entry.link = entry.manifest, self.copy.keep(files), folder.link
            if entry.manifest != before:
                self.copy.queue(Change(key, entry.manifest, reason))
        except (OSError, DamagedError) as error:
            report.remarks.append(f"{entry.name} could not be checked or put back: {error}.")

    def _restore(self, key: str, folder: Folder, files: Files, reason: str, report: Report) -> None:
        entry = self.copy.entries[key]
        if not folder.fault:
            self.hold(key, files, reason)
            self.copy.save()  # Save first: the write below destroys the only other copy.
        try:
            kept = self.copy.files(entry.manifest)
        except DamagedError:  # Remove the changed skill until the service sends the locked version.
            kept, entry.behind = {}, True
        self.write(entry, folder, kept, report)
        report.restored.append(entry.name)


def _naming(place: str, paths: Iterable[str]) -> Iterator[str]:
    return (f"{place}/{path}" for path in paths if rules.may_name(path))


def _unversioned(place: str, folder: Folder) -> str:
    if folder.fault:
        return f"{place} is not versioned for now: {folder.fault}."
    return f"{place} is versioned only in part: {folder.left_out()}."


def _note_modes(entry: Entry, folder: Folder, is_same: bool) -> bool:
    """Records private file modes. Missing or changed files keep theirs, for a later restore."""
    before = entry.private
    kept = {
        path: bits for path, bits in before.items() if not (is_same and path in folder.manifest)
    }
    entry.private = kept | folder.private
    return entry.private != before
