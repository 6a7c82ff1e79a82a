"""Syncs with the service: uploads local changes, and downloads locks and versions."""

import time
from collections.abc import Iterable
from typing import Any, Protocol

from ...shared.skills import files as rules
from ...shared.skills.files import SUPPORT, Files, folded
from ...shared.skills.writing import write_skill
from .local_copy import Change, DamagedError, Entry
from .tracker import Report, SkillTracker

Json = dict[str, Any]

_MOVED_ON = 409
_PAGE = 1_000


class RefusedError(Exception):
    """The service rejected the call for good, so a retry is pointless."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the service answered {status}")
        self.status = status


class Remote(Protocol):
    """The service's skill routes. Any error but `RefusedError` ends the exchange without loss."""

    def list(self, limit: int, offset: int) -> Json: ...
    def get(self, name: str) -> Json: ...
    def put(self, name: str, change: Json) -> Json: ...


class Exchange:
    def __init__(self, tracker: SkillTracker, remote: Remote, report: Report) -> None:
        self._tracker, self._copy = tracker, tracker.copy
        self._remote, self._report = remote, report

    def run(self, seconds: float) -> None:
        """Syncs within a time limit. Whatever is left waits for the next exchange."""
        until, (owner, listed) = time.monotonic() + seconds, self._listed()
        try:
            is_changed = self._take_note(owner, listed)
            while self._copy.outbox and time.monotonic() < until:
                self._send(self._copy.outbox[0], listed)
                del self._copy.outbox[0]
                is_changed = True
            unsent = {change.skill for change in self._copy.outbox if not change.held}
            is_changed |= self._forget_proposed(self._copy.entries.keys() - listed.keys() - unsent)
            wanted = sorted(listed.keys() - unsent)
            for key in sorted(wanted, key=lambda key: not listed[key]["locked"]):
                if self._is_behind(key, listed[key]) and time.monotonic() < until + seconds:
                    self._fetch(key, listed[key])
                    is_changed = True
        except BaseException:
            self._copy.save()
            raise
        if is_changed:
            self._copy.save()
            self._copy.drop_unused()

    def _listed(self) -> tuple[str, dict[str, Json]]:
        first = self._remote.list(_PAGE, 0)
        rest = (self._remote.list(_PAGE, at) for at in range(_PAGE, first["total"], _PAGE))
        skills = (one for page in (first, *rest) for one in page["skills"])
        return first["owner"], {folded(one["name"]): one for one in skills}

    def _take_note(self, owner: str, listed: dict[str, Json]) -> bool:
        """Updates the locks, and requeues skills if the owner changed or the service lost them."""
        is_changed = is_another = self._copy.owner != owner
        self._copy.owner = owner
        for key, entry in self._copy.entries.items():
            theirs, before = listed.get(key), (entry.locked, entry.version, entry.digest)
            entry.locked = bool(theirs and theirs["locked"])
            if entry.version is not None and (is_another or _has_lost(entry, theirs)):
                entry.version = entry.digest = None
                if entry.manifest:
                    self._copy.queue(Change(key, entry.manifest, "Found in the folder."))
            elif theirs and theirs["version"] == entry.version:
                entry.digest = theirs["digest"]
            is_changed |= before != (entry.locked, entry.version, entry.digest)
        return is_changed

    def _send(self, change: Change, listed: dict[str, Json]) -> None:
        entry = self._copy.entries.get(change.skill)
        if entry is None:
            return
        try:
            files = self._copy.files(change.manifest)
            reply = self._put(entry, change, files, is_new=change.skill not in listed)
        except DamagedError as error:
            self._report.remarks.append(f"A change to {entry.name} is lost: {error}.")
            return
        except RefusedError as error:
            kept = self._copy.shelf / f"{entry.name}-{time.time_ns()}"
            write_skill(kept, {}, files, entry.private)
            self._report.remarks.append(
                f"A change to {entry.name} was refused: {error}. See {kept}."
            )
            entry.behind |= entry.locked and not change.held
            return
        if reply["status"] == "proposed":
            self._report.proposed.append(entry.name)
            entry.behind |= not change.held
        elif not change.held:
            self._report.sent += [entry.name] * bool(reply["diff"])
            entry.version, entry.digest = reply["version"], None

    def _forget_proposed(self, unlisted: set[str]) -> bool:
        """Forgets new skills that were only proposed, since they have no version to restore."""
        entries = self._copy.entries
        proposed = [key for key in unlisted if entries[key].behind and not entries[key].version]
        for key in proposed:
            del entries[key]
        return bool(proposed)

    def _put(self, entry: Entry, change: Change, files: Files, *, is_new: bool) -> Json:
        category = entry.place.rpartition("/")[0]
        # A new skill may have been tracked before we learned that its parent folder is locked.
        is_in_a_lock = is_new and any(self._around(entry.place))
        body = {
            **rules.to_wire(files),
            "delete": not files,
            "reason": change.reason,
            "base_version": change.base if change.held else entry.version,
            # Always as an agent: even with a human key, we cannot tell who changed the files.
            "as_agent": True,
            "propose": change.held or entry.locked or is_in_a_lock,
            "adopt": entry.version is None and not change.held,
            "category": category if rules.is_name(category) else None,
        }
        try:
            return self._remote.put(entry.name, body)
        except RefusedError as error:
            if error.status != _MOVED_ON:
                raise
        reason = f"{change.reason} It was made to version {entry.version}, which had been replaced."
        again = {"base_version": None, "propose": True, "reason": reason}
        return self._remote.put(entry.name, body | again)

    def _is_behind(self, key: str, theirs: Json) -> bool:
        if entry := self._copy.entries.get(key):
            is_unsent = entry.version is None and entry.manifest and not entry.locked
            return entry.behind or (not is_unsent and theirs["version"] > (entry.version or 0))
        return bool(theirs["locked"] or not theirs["deleted"])

    def _fetch(self, key: str, listed: Json) -> None:
        entry = self._copy.entries.get(key) or Entry(listed["name"], self._place_for(listed))
        theirs = self._remote.get(entry.name)
        files = rules.from_wire(theirs["files"], theirs["binary"], theirs["executable"])
        if fault := rules.fault_in(files) or _fault_in_place(entry.name, listed["category"]):
            self._report.remarks.append(f"A skill was not fetched: {fault}.")
            return
        if not entry.manifest and self._around(entry.place):
            entry.place = entry.name
        entry.locked = theirs["locked"]
        try:
            if not (
                self._make_room(entry, files) and self._write(entry, files, insists=entry.locked)
            ):
                return
        except OSError as error:
            self._report.remarks.append(f"{entry.name} could not be written: {error}.")
            return
        self._report.restored += [entry.name] * (entry.behind and theirs["locked"])
        entry.version, entry.digest = theirs["version"], theirs["digest"]
        entry.behind = False
        self._copy.entries[key] = entry
        self._report.fetched.append(entry.name)

    def _around(self, place: str) -> list[bool]:
        """Returns, for each skill whose folder contains `place`, whether it is locked."""
        return [locked for outer, locked in self._copy.places.items() if inside(place, outer)]

    def _make_room(self, entry: Entry, files: Files) -> bool:
        """Clears skills that the files would overwrite, and returns whether that was possible.

        Only an unlocked skill is cleared, and only for a locked one. It is later fetched to another
        place.
        """
        placed = (one for one in self._copy.entries.values() if one.has_place)
        inner = [one for one in placed if overlaps(one.place, entry.place, files)]
        if firm := [one.place for one in inner if one.locked or not entry.locked]:
            self._report.remarks.append(
                f"{entry.name} was not fetched: it would write into the skill in {firm[0]}."
            )
            return False
        for one in inner:
            self._write(one, {}, insists=True)
            one.behind = True
        return True

    def _write(self, entry: Entry, files: Files, *, insists: bool) -> bool:
        known = self._copy.places | {entry.place: entry.locked}
        folder = self._tracker.scanner.folder(entry.place, known)
        if folder.fault or folder.manifest != entry.manifest:  # It has content that no version has.
            if not insists:
                self._report.remarks.append(f"{entry.name} was not fetched: its folder is in use.")
                return False
            folder.fault = folder.fault or "it holds other files"
        self._tracker.write(entry, folder, files, self._report)
        return True

    def _place_for(self, listed: Json) -> str:
        is_nested = listed["category"] and self._tracker.has_categories
        return f"{listed['category']}/{listed['name']}" if is_nested else str(listed["name"])


def _has_lost(entry: Entry, theirs: Json | None) -> bool:
    if theirs is None or theirs["version"] < entry.version:
        return True
    return theirs["version"] == entry.version and entry.digest not in (None, theirs["digest"])


def _fault_in_place(name: str, category: str | None) -> str | None:
    return (
        None
        if rules.is_name(name) and rules.is_name(category or name)
        else "its name is no folder's"
    )


def inside(place: str, outer: str) -> str | None:
    """Returns the case-folded path of `place` below `outer`, or None if it is not inside."""
    place, start = folded(place), f"{folded(outer)}/"
    return place.removeprefix(start) if place.startswith(start) else None


def overlaps(place: str, outer: str, paths: Iterable[str]) -> bool:
    """Whether a skill at `outer` with these files would write into the skill at `place`."""
    if (inner := inside(place, outer)) is None:
        return False
    return any(
        inner.partition("/")[0] in SUPPORT
        or f"{path}/".startswith(f"{inner}/")
        or inner.startswith(f"{path}/")
        for path in map(folded, paths)
    )
