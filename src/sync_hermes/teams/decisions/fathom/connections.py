"""Each team's Fathom key and webhook secret, kept encrypted."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.api import fathom as api
from sync_hermes.api.fields import AboutTeam
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.sql import upsert
from sync_hermes.teams.decisions.fathom.client import API, Fathom
from sync_hermes.teams.decisions.fathom.webhooks import check_secret, is_signed
from sync_hermes.teams.decisions.tables import fathom_connections


class Sender(NamedTuple):
    tenant_id: int
    team: str


class Connections:
    def __init__(self, cipher: Cipher, api_url: str | None) -> None:
        self._cipher = cipher
        self._api = api_url or API

    def connect(self, call: Call, new: api.NewConnection) -> api.FathomConnection:
        lock_tenant(call)
        before = _stored(call)
        if not (new.key or before):
            raise Invalid("Give the team's Fathom API key.")
        row = dict(before._mapping) if before else {"hook": secrets.token_urlsafe(16)}
        if new.key:
            row["encrypted_key"] = self._cipher.encrypt(new.key)
        if new.webhook_secret:
            check_secret(new.webhook_secret)
            row["encrypted_secret"] = self._cipher.encrypt(new.webhook_secret)
        upsert(call.db, fathom_connections, ["team_id"], [{**row, "team_id": call.team.id}])
        return _shown(call)

    def disconnect(self, call: Call, _: AboutTeam) -> api.FathomConnection:
        call.db.execute(delete(fathom_connections).filter_by(team_id=call.team.id))
        return _shown(call)

    def check_connected(self, call: Call) -> Row[*tuple[Any, ...]]:
        if (stored := _stored(call)) is None:
            raise Conflict(
                f"{call.team.handle} has no Fathom key. Run `sync-hermes fathom connect`, or hand "
                "in the transcript itself."
            )
        return stored

    def client(self, call: Call) -> Fathom:
        return Fathom(self._cipher.decrypt(self.check_connected(call).encrypted_key), self._api)

    def has_hook(self, db: Connection, hook: str) -> bool:
        return db.scalar(select(fathom_connections.c.hook).filter_by(hook=hook)) is not None

    def sender_of(
        self, db: Connection, hook: str, headers: Mapping[str, str], body: bytes, now: datetime
    ) -> Sender | None:
        """Returns the team whose secret signed this webhook. That is its only credential."""
        listed = select(teams.c.tenant_id, teams.c.handle, fathom_connections.c.encrypted_secret)
        found = db.execute(listed.join(fathom_connections).filter_by(hook=hook)).first()
        if not (found and found.encrypted_secret):
            return None
        signed = is_signed(self._cipher.decrypt(found.encrypted_secret), headers, body, now)
        return Sender(found.tenant_id, found.handle) if signed else None


def _stored(call: Call) -> Row[*tuple[Any, ...]] | None:
    return call.db.execute(select(fathom_connections).filter_by(team_id=call.team.id)).first()


def _shown(call: Call) -> api.FathomConnection:
    stored = _stored(call)
    return api.FathomConnection(
        team=call.team.handle,
        connected=stored is not None,
        webhook_path=api.WEBHOOK_PATH.format(hook=stored.hook) if stored else None,
        takes_webhooks=bool(stored and stored.encrypted_secret),
    )
