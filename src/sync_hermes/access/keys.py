"""Creates API keys, and looks them up by their digests."""

import hashlib
import secrets
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.api.access_rules import CallerKind
from sync_hermes.core.named import Named
from sync_hermes.core.sql import marks, run_on_driver


class CredentialKind(StrEnum):
    """Each kind is accepted in one place only: as a bearer key, login link, cookie or invite."""

    KEY = "key"
    LINK = "link"
    SESSION = "session"
    INVITE = "invite"


class KnownKey(NamedTuple):
    id: str
    kind: CallerKind
    scopes: tuple[str, ...]
    revoked: bool
    tenant_id: int
    person: Named


def new_key(kind: CallerKind) -> tuple[str, str]:
    """Returns a public id and the secret.

    The prefix lets people and scanners recognise the secret.
    """
    return f"key_{secrets.token_hex(6)}", f"sync_{kind}_{secrets.token_hex(24)}"


def digest_of(key: str) -> str:
    # A key is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def look_up(db: Connection, digests: Collection[str]) -> dict[str, KnownKey]:
    """Finds keys by digest. Not cached, so that a revocation applies at once on every worker."""
    rows = run_on_driver(
        db,
        "SELECT k.digest, k.id, k.kind, k.scopes, k.revoked_at IS NOT NULL,"
        " p.tenant_id, p.id, p.handle FROM api_keys k JOIN people p ON p.id = k.person_id"
        f" WHERE k.digest IN {marks(1, len(digests))}",
        list(digests),
    )
    return {
        digest: KnownKey(
            key_id, CallerKind(kind), tuple(scopes.split()), bool(revoked), tenant, Named(*person)
        )
        for digest, key_id, kind, scopes, revoked, tenant, *person in rows
    }
