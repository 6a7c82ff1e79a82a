"""Syncs a folder of skills from the command line, with the plugin's code and any API client."""

import math
from contextlib import closing, suppress
from pathlib import Path

from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.skills import GET_SKILL, LIST_SKILLS, PUT_SKILL
from sync_hermes.core.errors import Conflict, Invalid, NotFound, SyncError, TooLarge
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.standalone.plugin.locks.exchange import Json, RefusedError
from sync_hermes.standalone.plugin.locks.mirror import Mirror
from sync_hermes.standalone.plugin.locks.tracker import Report
from sync_hermes.standalone.shared.skills import files as rules
from sync_hermes.standalone.shared.skills.scanning import Scanner


def sync(skills: Path, client: Client, person: str | None, reason: str, report: Report) -> None:
    """Syncs the folder. Even if the service fails, the local copy's locks are enforced first."""
    # Claude Code finds a skill only at the top of its folder.
    mirror = Mirror(skills, has_categories=Home(skills.parent).plugin.exists())
    mirror.sync(_Skills(client, person), reason, report, math.inf)


def keep(skills: Path, connection: Connection, reason: str) -> list[str]:
    """Syncs for an installer, and returns remarks. If the service is down, versions go later."""
    report = Report()
    with suppress(SyncError), closing(HttpTransport(*connection, seconds=5)) as transport:
        sync(skills, Client(transport), None, reason, report)
    proposed = dict.fromkeys(report.proposed)
    return report.remarks + [
        f"Your {name} differs from the service's. It is kept as a proposal." for name in proposed
    ]


def read_skill(folder: Path) -> tuple[rules.Files, list[str]]:
    """Returns a skill's files, and remarks on what was left out."""
    if not (folder / rules.MAIN).is_file():
        raise NotFound(f"{folder} has no {rules.MAIN}. For a folder of skills, use `skill sync`.")
    scanner = Scanner(folder.parent)
    found = scanner.folder(folder.name, {})
    if fault := found.fault or rules.fault_in(found.manifest):
        raise Invalid(f"{folder} cannot be tracked: {fault}.")
    remarks = [
        f"{folder.parent / place} is left out: with its own {rules.MAIN}, it is another skill."
        for place in sorted(found.nested)
    ]
    remarks += [f"Left out: {found.left_out()}."] if found.strays else []
    return scanner.read(folder.name, found.manifest), remarks


class _Skills:
    def __init__(self, client: Client, person: str | None) -> None:
        self._client, self._person = client, person

    def list(self, limit: int, offset: int) -> Json:
        return self._client.call(
            LIST_SKILLS, person=self._person, limit=limit, offset=offset
        ).model_dump()

    def get(self, name: str) -> Json:
        return self._client.call(GET_SKILL, person=self._person, name=name).model_dump()

    def put(self, name: str, change: Json) -> Json:
        try:
            return self._client.call(
                PUT_SKILL, person=self._person, name=name, **change
            ).model_dump()
        except (Conflict, Invalid, NotFound, TooLarge) as error:
            raise RefusedError(error.status) from error
