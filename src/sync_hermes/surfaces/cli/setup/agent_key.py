"""Whose key an agent has already, and so whether it is kept, renewed or in the way."""

from contextlib import suppress
from typing import NamedTuple

from sync_hermes.access.keys import digest_of
from sync_hermes.api.access import LIST_KEYS
from sync_hermes.api.rules import CallerKind
from sync_hermes.app.service import Service
from sync_hermes.core.errors import NotFound, SyncError, Unauthenticated
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import fold
from sync_hermes.door.admission import Knock
from sync_hermes.surfaces.cli.doctor import has_store
from sync_hermes.surfaces.cli.setup.memory import Memory


class Standing(NamedTuple):
    usable: bool = False
    obstacle: str | None = None  # Whom the agent is set up for, if not for this person here.
    remark: str | None = None  # For when the key is replaced.


_FOREIGN = Standing(obstacle="with a key that this store does not accept, such as the demo's")


def standing_of(key: str, person: str, settings: Settings, last: Memory | None) -> Standing:
    if not key:
        return Standing()
    if not has_store(settings):
        return _FOREIGN
    with Service(settings) as service:
        return _in_store(key, person, service, last)


def _in_store(key: str, person: str, service: Service, last: Memory | None) -> Standing:
    [caller] = service.door.admit([Knock(key, "", "cli", "setup")])
    if isinstance(caller, Unauthenticated):
        was_theirs = last and last.keys.get(digest_of(key)) == fold(person)
        return (
            Standing(remark="Its key was revoked, so it has a new one.") if was_theirs else _FOREIGN
        )
    if isinstance(caller, SyncError):
        raise caller
    revoke = f"still works, until `sync-hermes key revoke {caller.key_id}`."
    with suppress(NotFound):
        theirs = service.as_operator().call(LIST_KEYS, person=person, limit=1_000).keys
        if any(one.id == caller.key_id for one in theirs):
            if caller.kind is CallerKind.AGENT:
                return Standing(usable=True)
            return Standing(remark=f"It had your human key, and may have read it. That {revoke}")
    assert caller.person
    return Standing(obstacle=f"for {caller.person.handle}", remark=f"The key it had {revoke}")
