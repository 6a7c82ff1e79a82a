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
from sync_hermes.hosts.plugin.locks.local_copy import LocalCopy
from sync_hermes.hosts.plugin.locks.scanning import Scanner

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
    places = {entry.place for entry in copy.entries.values()}
    changed = [
        one.name for one in locked if scanner.folder(one.place, places).manifest != one.manifest
    ]
    if changed:
        return failed(_NAME, f"Locked, and changed on the disk: {listed(changed)}.", sync)
    if copy.outbox or len(names) > len(locked):
        return warning(_NAME, "The folder and the service are out of step.", sync)
    tracked = count_of(sum(bool(entry.manifest) for entry in copy.entries.values()), "skill")
    return passed(_NAME, f"{tracked} tracked, {len(locked)} locked")


def _locked_at(connection: Connection | None) -> set[str]:
    if connection:
        with suppress(SyncError), closing(HttpTransport(*connection, seconds=5)) as transport:
            found = Client(transport).call(LIST_SKILLS, limit=1_000).skills
            return {skill.name for skill in found if skill.locked}
    return set()
