"""Decides whether the key that an agent already has can be kept, or must be replaced."""

from contextlib import suppress
from typing import NamedTuple

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.access.keys import digest_of
from sync_hermes.api.access import LIST_KEYS
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.app.service import Service
from sync_hermes.core.errors import NotFound, SyncError, Unauthenticated
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import fold
from sync_hermes.surfaces.cli.start.doctor import has_store
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup


class KeyStatus(NamedTuple):
    usable: bool = False
    obstacle: str | None = None  # Set if the agent is set up for another person or store.
    remark: str | None = None  # Shown when the key is replaced.


_FOREIGN = KeyStatus(obstacle="with a key that this store does not accept, such as the demo's")


def key_status_of(key: str, person: str, settings: Settings, last: SavedSetup | None) -> KeyStatus:
    if not key:
        return KeyStatus()
    if not has_store(settings):
        return _FOREIGN
    with Service(settings) as service:
        return _in_store(key, person, service, last)


def _in_store(key: str, person: str, service: Service, last: SavedSetup | None) -> KeyStatus:
    [caller] = service.dispatcher.admit([Credentials(key, "", "cli", "setup")])
    if isinstance(caller, Unauthenticated):
        was_theirs = last and last.keys.get(digest_of(key)) == fold(person)
        return (
            KeyStatus(remark="Its key was revoked, so it has a new one.")
            if was_theirs
            else _FOREIGN
        )
    if isinstance(caller, SyncError):
        raise caller
    revoke = f"still works, until `sync-hermes key revoke {caller.key_id}`."
    with suppress(NotFound):
        theirs = service.as_operator().call(LIST_KEYS, person=person, limit=1_000).keys
        if any(one.id == caller.key_id for one in theirs):
            if caller.kind is CallerKind.AGENT:
                return KeyStatus(usable=True)
            return KeyStatus(remark=f"It had your human key, and may have read it. That {revoke}")
    assert caller.person
    return KeyStatus(obstacle=f"for {caller.person.handle}", remark=f"The key it had {revoke}")
