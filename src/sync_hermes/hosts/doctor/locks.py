"""Whether skill locks are in force in a Hermes home. It changes nothing."""

from contextlib import closing, suppress
from pathlib import Path

from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.skills import LIST_SKILLS
from sync_hermes.core.errors import SyncError
from sync_hermes.core.text import count_of, listed
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.standalone.plugin.locks.local_copy import LocalCopy
from sync_hermes.standalone.shared.skills.files import folded, is_name
from sync_hermes.standalone.shared.skills.scanning import Scanner

_NAME = "skill locks"


def check_locks(skills: Path, connection: Connection | None, plugin: Finding) -> Finding:
    copy, scanner = LocalCopy(skills), Scanner(skills)
    copy.load()
    locked = [entry for entry in copy.entries.values() if entry.locked]
    names = sorted({entry.name for entry in locked} | _locked_at(connection))
    sync = f"Let the agent take a turn, or run `sync-hermes skill sync {skills}`."
    if names and plugin.status == "failed":
        return failed(_NAME, f"Without its plugin, nothing holds {listed(names)}.", plugin.fix)
    if copy.is_damaged:
        return failed(_NAME, f"{copy.folder} is damaged, so the agent may change no file.", sync)
    folders = scanner.folders(copy.places)
    changed = [
        one.name
        for one in locked
        if folders[one.place].manifest != one.manifest or folders[one.place].strays
    ]
    if changed:
        return failed(_NAME, f"Locked, and changed on the disk: {listed(changed)}.", sync)
    faulty = [place for place, folder in folders.items() if folder.fault or folder.strays]
    if faulty := faulty + _untrackable(copy, scanner):
        why = f"`sync-hermes skill sync {skills}` says why."
        return warning(_NAME, f"Not versioned, or only in part: {listed(sorted(faulty))}.", why)
    if copy.outbox or len(names) > len(locked):
        return warning(_NAME, "The folder and the service are out of step.", sync)
    tracked = count_of(sum(bool(entry.manifest) for entry in copy.entries.values()), "skill")
    return passed(_NAME, f"{tracked} tracked, {len(locked)} locked")


def _untrackable(copy: LocalCopy, scanner: Scanner) -> list[str]:
    """Returns the new skills that the next turn will be unable to track in full."""
    known, faulty = copy.places, []
    for place in (place for place, is_skill in scanner.discover(known) if is_skill):
        name, folder = place.rpartition("/")[2], scanner.folder(place, known)
        namesake = copy.entries.get(folded(name))
        if folder.fault or folder.strays or not is_name(name) or (namesake and namesake.has_place):
            faulty.append(place)
    return faulty


def _locked_at(connection: Connection | None) -> set[str]:
    if connection:
        with suppress(SyncError), closing(HttpTransport(*connection, seconds=5)) as transport:
            found = Client(transport).call(LIST_SKILLS, limit=1_000).skills
            return {skill.name for skill in found if skill.locked}
    return set()
