"""Holds a folder of skills to the local copy: a change becomes a version, or is undone."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import files as rules
from .files import MAIN, Files, folded
from .local_copy import Change, DamagedError, Entry, LocalCopy
from .scanning import Folder, Scanner
from .writing import set_aside, write_skill


@dataclass
class Report:
    restored: list[str] = field(default_factory=list)  # Locked skills that were put back.
    sent: list[str] = field(default_factory=list)
    proposed: list[str] = field(default_factory=list)
    fetched: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # On what could not be done.


class Keeper:
    """Its methods need the local copy opened."""

    def __init__(self, skills: Path, has_categories: bool) -> None:
        self.scanner, self.copy = Scanner(skills), LocalCopy(skills)
        self.root, self.has_categories = skills, has_categories

    @property
    def locked(self) -> set[str]:
        return {key for key, entry in self.copy.entries.items() if entry.locked}

    def check(self, reason: str, report: Report) -> list[str]:
        """Gives the Markdown files that are of no tracked skill, any of which may be a shadow."""
        entries, queued = self.copy.entries, len(self.copy.outbox)
        if entries and not self.root.exists():  # More likely a lost disk than a wish.
            self.copy.entries = entries = {key: entries[key] for key in self.locked}
        known = {entry.place for entry in entries.values()}
        folders = self.scanner.folders(known)
        found = {key: folders[entry.place] for key, entry in entries.items()}
        strangers, loose = self._strangers(known, list(found.values()))
        is_changed = False
        for place, folder in strangers.items():
            key = folded(place.rpartition("/")[2])
            if self._adopt(place, folder, found.get(key), report):
                found[key], is_changed = folder, True
            else:
                loose += [
                    f"{place}/{path}" for path in {MAIN, *folder.manifest} if rules.may_name(path)
                ]
        for key, folder in found.items():
            entry = entries[key]
            if folder.fault or (folder.manifest, folder.link) != (entry.manifest, entry.link):
                is_changed |= self._settle(key, folder, reason, report)
        if is_changed or len(self.copy.outbox) != queued:
            self.copy.save()
        return loose

    def hold(self, key: str, files: Files, reason: str) -> None:
        """Files a change that a lock has kept off the disk."""
        entry = self.copy.entries[key]
        if rules.manifest_of(files) != entry.manifest:
            self.copy.queue(Change(key, self.copy.keep(files), reason, True, entry.version))

    def write(self, entry: Entry, folder: Folder, files: Files, report: Report) -> None:
        """What the folder held has been kept or sent, unless it has a fault."""
        path = self.root / entry.place
        is_in_the_way = os.path.lexists(path) and not path.is_dir()
        is_in_the_way |= any(
            (path / one).is_dir() for one in files if one in (MAIN, *entry.manifest)
        )
        if folder.fault or is_in_the_way:
            moved = set_aside(path, self.copy.shelf)
            report.remarks.append(f"What was in the place of {entry.name} is kept in {moved}.")
            folder = Folder()
        write_skill(path, folder.manifest, files)
        # As the disk has it: not every file system has modes.
        written = self.scanner.folder(entry.place)
        entry.manifest, entry.link = self.copy.keep(files), written.link
        for one, mark in entry.manifest.items():
            if written.manifest.get(one, "").removesuffix("x") == mark.removesuffix("x"):
                entry.manifest[one] = written.manifest[one]

    def takes_a_locked_name(self, entry: Entry | None, files: Files) -> set[str]:
        if taken := rules.claims(files) & self.locked:
            taken -= rules.claims(self.copy.files(entry.manifest) if entry else {})
        return taken

    def _strangers(
        self, known: set[str], tracked: Sequence[Folder]
    ) -> tuple[dict[str, Folder], list[str]]:
        discovered = list(self.scanner.discover(known))
        places = [place for place, is_skill in discovered if is_skill]
        places += [place for folder in tracked for place in folder.nested]
        strangers = {}
        for place in places:  # It grows as we go.
            if place not in known:
                strangers[place] = self.scanner.folder(place, known)
                places += strangers[place].nested
        return strangers, [place for place, is_skill in discovered if not is_skill]

    def _adopt(self, place: str, folder: Folder, namesake: Folder | None, report: Report) -> bool:
        """Starts to track a new skill, or follows an unlocked one that was moved."""
        name = place.rpartition("/")[2]
        entry = self.copy.entries.get(folded(name))
        fault = folder.fault or rules.fault_in(folder.manifest)
        if not rules.is_name(name):
            fault = "its name is over 100 characters, or has more than letters, digits and `._+@-`"
        elif entry and (entry.locked or (namesake and (namesake.manifest or namesake.fault))):
            fault = f"{entry.place} has the same name"
        elif not fault and self.takes_a_locked_name(
            entry, self.scanner.read(place, folder.manifest)
        ):
            fault = "it takes the name of a locked skill"
        if fault:
            report.remarks.append(f"{place} is not tracked: {fault}.")
            return False
        self.copy.entries.setdefault(folded(name), Entry(name, place)).place = place
        return True

    def _settle(self, key: str, folder: Folder, reason: str, report: Report) -> bool:
        entry = self.copy.entries[key]
        folder.fault = folder.fault or rules.fault_in(folder.manifest)
        try:
            if folder.fault and not entry.locked:
                report.remarks.append(f"{entry.place} is not versioned for now: {folder.fault}.")
                return False
            # A new link may lead to anything, and so what is behind it is not sent.
            if entry.locked and folder.link and folder.link != entry.link:
                folder.fault = "it has become a link"
            files = {} if folder.fault else self.scanner.read(entry.place, folder.manifest)
            if entry.locked or self.takes_a_locked_name(entry, files):
                self._restore(key, folder, files, reason, report)
                return True
            before, entry.manifest, entry.link = entry.manifest, self.copy.keep(files), folder.link
            if entry.manifest != before:
                self.copy.queue(Change(key, entry.manifest, reason))
        except (OSError, DamagedError) as error:
            report.remarks.append(f"{entry.name} could not be checked or put back: {error}.")
        return True

    def _restore(self, key: str, folder: Folder, files: Files, reason: str, report: Report) -> None:
        entry = self.copy.entries[key]
        if not folder.fault:
            self.hold(key, files, reason)
            self.copy.save()  # Before the only other copy of the change is overwritten.
        try:
            kept = self.copy.files(entry.manifest)
        except DamagedError:  # No skill is better than a changed one, until the service sends it.
            kept, entry.behind = {}, True
        self.write(entry, folder, kept, report)
        report.restored.append(entry.name)
