"""Admission: authenticates a request's credentials, and counts it against a rate limit."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from ipaddress import IPv6Address
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.access import open_invites, sign_ins
from sync_hermes.access.audit.log import Entry
from sync_hermes.access.call import Caller, Target
from sync_hermes.access.keys import CredentialKind, KnownKey, digest_of, look_up
from sync_hermes.access.orchestrators import ServiceKey, live_keys
from sync_hermes.access.rate_limit import CallCount, count_calls, delete_closed_windows
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import BadServiceKey, RateLimited, SyncError, Unauthenticated
from sync_hermes.core.ids import new_id

FAILED_SIGN_INS_A_MINUTE = 60
ADDRESS_BUCKET = "address_"
THROUGH_ORCHESTRATOR = "orchestrator"

_HOW_TO_SIGN_IN = (
    "Send `Authorization: Bearer KEY`, with a key from `sync-hermes key create PERSON`."
)
_ENDED = {
    CredentialKind.LINK: sign_ins.SPENT_LINK,
    CredentialKind.SESSION: "Your session has ended. Sign in again.",
    CredentialKind.INVITE: open_invites.SPENT_INVITE,
}
_NO_SERVICE_KEY = (
    "Your key is valid, but the orchestrator's is revoked or unknown. Its operator makes a new one "
    "with `sync-hermes orchestrator init`."
)
_ANOTHER_TENANTS = "Your key is valid, but this is another tenant's orchestrator."
_FOLLOW_UPS = {operation.tool_name for operation in OPERATIONS if operation.follow_up}
_UNCOUNTED = CallCount(0, 0)


class Credentials(NamedTuple):
    """What a request presents to be authenticated, and where it came from."""

    key: str
    address: str  # The client's IP address.
    surface: str  # How the request came, such as "rest" or "mcp".
    operation: str  # Named in the audit row if the request is refused.
    service_key: str | None = None  # The orchestrator's own key, when it relays the call.
    tool: str = ""  # The tool that an MCP request names in its `Mcp-Name` header.
    form: CredentialKind = CredentialKind.KEY
    id: str | None = None  # The request's id, which becomes the id of its audit row.


def admit(
    db: Connection, batch: Sequence[Credentials], limit: int, at: datetime
) -> tuple[list[Caller | SyncError], list[Entry]]:
    """Returns a caller or a refusal for each request, and the audit entries for the refusals."""
    keys = _look_up_keys(db, batch, at)
    relays = live_keys(
        db, {digest_of(credentials.service_key) for credentials in batch if credentials.service_key}
    )

    buckets = [
        _bucket(credentials, key, limit) for credentials, key in zip(batch, keys, strict=True)
    ]
    counts = iter(count_calls(db, [bucket for bucket in buckets if bucket], at))

    results: list[Caller | SyncError] = []
    entries = []
    for credentials, key, bucket in zip(batch, keys, buckets, strict=True):
        count = next(counts) if bucket else _UNCOUNTED
        relay = relays.get(digest_of(credentials.service_key)) if credentials.service_key else None
        surface = THROUGH_ORCHESTRATOR if relay else credentials.surface
        caller = key and _caller(key, surface, relay)
        refusal: SyncError
        if caller and key and not key.revoked:
            allowed = limit * (2 if relay and credentials.tool in _FOLLOW_UPS else 1)
            if count.number > allowed:
                refusal = _over_limit(limit, count)
            elif credentials.service_key is not None and not caller.service_key_id:
                refusal = (
                    Unauthenticated(_ANOTHER_TENANTS) if relay else BadServiceKey(_NO_SERVICE_KEY)
                )
            else:
                results.append(caller)
                continue
        else:
            allowed, refusal = FAILED_SIGN_INS_A_MINUTE, _no_valid_key(credentials, key, count)
            if count.number == 1:
                delete_closed_windows(db, at)
        results.append(refusal)
        # Past a limit only the first refusal is logged, so that nobody can flood the log.
        if count.number <= allowed + 1:
            id_ = credentials.id or new_id(at)
            entries.append(
                Entry(id_, surface, credentials.operation, refusal.code, caller, Target())
            )
    return results, entries


def _look_up_keys(
    db: Connection, batch: Sequence[Credentials], at: datetime
) -> list[KnownKey | None]:
    shown = [(credentials.form, digest_of(credentials.key)) for credentials in batch]
    known: dict[CredentialKind, dict[str, KnownKey]] = {}
    for form in {credentials.form for credentials in batch}:
        digests = {digest for its_form, digest in shown if its_form is form}
        if form is CredentialKind.KEY:
            known[form] = look_up(db, digests)
        elif form is CredentialKind.INVITE:
            known[form] = open_invites.look_up(db, digests, at)
        else:
            known[form] = sign_ins.look_up(db, form, digests, at)
    return [known[form].get(digest) for form, digest in shown]


def _caller(key: KnownKey, surface: str, relay: ServiceKey | None) -> Caller:
    relay_id = relay.id if relay and relay.tenant_id == key.tenant_id else None
    return Caller(key.kind, key.tenant_id, surface, key.person, key.id, key.scopes, relay_id)


def _bucket(credentials: Credentials, key: KnownKey | None, limit: int) -> str | None:
    """The rate-limit counter for a request: its key's if that is valid, else its address's.

    They are separate, so that failed sign-ins from a shared address cannot lock out a valid key.
    """
    if key and not key.revoked:
        return key.id if limit else None
    return ADDRESS_BUCKET + hashlib.sha256(_network_of(credentials.address)).hexdigest()[:24]


def _network_of(address: str) -> bytes:
    try:
        ipv6 = IPv6Address(address)
    except ValueError:
        return address.encode()
    # One IPv6 customer owns a whole /64 network, so its addresses are counted together.
    return ipv6.ipv4_mapped.packed if ipv6.ipv4_mapped else ipv6.packed[:8]


def _over_limit(limit: int, count: CallCount) -> RateLimited:
    return RateLimited(
        f"This key has made its {limit} calls for the minute. Wait {count.seconds_left} s, or ask "
        "the operator to raise SYNC_RATE_LIMIT.",
        count.seconds_left,
    )


def _no_valid_key(credentials: Credentials, key: KnownKey | None, count: CallCount) -> SyncError:
    fault = "This key was revoked." if key else "There is no valid key in this call."
    message = _ENDED.get(credentials.form, f"{fault} {_HOW_TO_SIGN_IN}")
    if count.number > FAILED_SIGN_INS_A_MINUTE:
        return RateLimited(
            f"Too many such calls came from your address. {message}", count.seconds_left
        )
    return Unauthenticated(message)
