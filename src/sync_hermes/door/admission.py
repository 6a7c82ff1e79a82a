"""The door's first two steps: authenticate and rate-limit."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from ipaddress import IPv6Address
from typing import NamedTuple

from sqlalchemy import Connection

from sync_hermes.access import open_invites, sign_ins
from sync_hermes.access.call import Caller, Target
from sync_hermes.access.keys import Credential, KnownKey, digest_of, look_up
from sync_hermes.access.orchestrators import ServiceKey, live_keys
from sync_hermes.access.rate_limit import Turn, forget_closed_windows, take_turns
from sync_hermes.api.inquiries import ADVANCE_INQUIRY, OPEN_INQUIRY
from sync_hermes.api.push import SET_PUSH
from sync_hermes.audit.log import Entry
from sync_hermes.core.errors import BadServiceKey, RateLimited, SyncError, Unauthenticated
from sync_hermes.core.ids import new_id

FAILED_SIGN_INS_A_MINUTE = 60
ADDRESS_BUCKET = "address_"
THROUGH_ORCHESTRATOR = "orchestrator"

_HOW_TO_SIGN_IN = (
    "Send `Authorization: Bearer KEY`, with a key from `sync-hermes key create PERSON`."
)
_ENDED = {
    Credential.LINK: sign_ins.SPENT_LINK,
    Credential.SESSION: "Your session has ended. Sign in again.",
    Credential.INVITE: open_invites.SPENT_INVITE,
}
_NO_SERVICE_KEY = (
    "Your key is valid, but the orchestrator's is revoked or unknown. Its operator makes a new one "
    "with `sync-hermes orchestrator init`."
)
_ANOTHER_TENANTS = "Your key is valid, but this is another tenant's orchestrator."
# They follow work that is done already, which would else be left with no task to show for it.
_FOLLOW_UPS = {one.tool_name for one in (OPEN_INQUIRY, ADVANCE_INQUIRY, SET_PUSH)}
_UNCOUNTED = Turn(0, 0)


class Knock(NamedTuple):
    key: str
    address: str
    surface: str
    operation: str  # For the audit row of a refusal.
    service_key: str | None = None
    tool: str = ""  # As an MCP request names it in a header.
    form: Credential = Credential.KEY
    id: str | None = None  # For its audit row: the id of the request, where it has one.


def admit(
    db: Connection, knocks: Sequence[Knock], limit: int, at: datetime
) -> tuple[list[Caller | SyncError], list[Entry]]:
    """A caller or a refusal for each knock, and the audit entries that are due."""
    keys = _recognise(db, knocks, at)
    relays = live_keys(db, {digest_of(knock.service_key) for knock in knocks if knock.service_key})

    buckets = [_bucket(knock, key, limit) for knock, key in zip(knocks, keys, strict=True)]
    turns = iter(take_turns(db, [bucket for bucket in buckets if bucket], at))

    results: list[Caller | SyncError] = []
    entries = []
    for knock, key, bucket in zip(knocks, keys, buckets, strict=True):
        turn = next(turns) if bucket else _UNCOUNTED
        relay = relays.get(digest_of(knock.service_key)) if knock.service_key else None
        surface = THROUGH_ORCHESTRATOR if relay else knock.surface
        caller = key and _caller(key, surface, relay)
        refusal: SyncError
        if caller and key and not key.revoked:
            allowed = limit * (2 if relay and knock.tool in _FOLLOW_UPS else 1)
            if turn.number > allowed:
                refusal = _over_limit(limit, turn)
            elif knock.service_key is not None and not caller.service_key_id:
                refusal = (
                    Unauthenticated(_ANOTHER_TENANTS) if relay else BadServiceKey(_NO_SERVICE_KEY)
                )
            else:
                results.append(caller)
                continue
        else:
            allowed, refusal = FAILED_SIGN_INS_A_MINUTE, _no_valid_key(knock, key, turn)
            if turn.number == 1:
                forget_closed_windows(db, at)
        results.append(refusal)
        # Past a limit only the first refusal is logged, so that nobody can flood the log.
        if turn.number <= allowed + 1:
            id_ = knock.id or new_id(at)
            entries.append(Entry(id_, surface, knock.operation, refusal.code, caller, Target()))
    return results, entries


def _recognise(db: Connection, knocks: Sequence[Knock], at: datetime) -> list[KnownKey | None]:
    shown = [(knock.form, digest_of(knock.key)) for knock in knocks]
    known: dict[Credential, dict[str, KnownKey]] = {}
    for form in {knock.form for knock in knocks}:
        digests = {digest for its_form, digest in shown if its_form is form}
        if form is Credential.KEY:
            known[form] = look_up(db, digests)
        elif form is Credential.INVITE:
            known[form] = open_invites.look_up(db, digests, at)
        else:
            known[form] = sign_ins.look_up(db, form, digests, at)
    return [known[form].get(digest) for form, digest in shown]


def _caller(key: KnownKey, surface: str, relay: ServiceKey | None) -> Caller:
    relay_id = relay.id if relay and relay.tenant_id == key.tenant_id else None
    return Caller(key.kind, key.tenant_id, surface, key.person, key.id, key.scopes, relay_id)


def _bucket(knock: Knock, key: KnownKey | None, limit: int) -> str | None:
    """A valid key is counted by itself, so that strangers at its address cannot lock it out."""
    if key and not key.revoked:
        return key.id if limit else None
    return ADDRESS_BUCKET + hashlib.sha256(_network_of(knock.address)).hexdigest()[:24]


def _network_of(address: str) -> bytes:
    try:
        ipv6 = IPv6Address(address)
    except ValueError:
        return address.encode()
    # One IPv6 customer has a whole /64 to send from.
    return ipv6.ipv4_mapped.packed if ipv6.ipv4_mapped else ipv6.packed[:8]


def _over_limit(limit: int, turn: Turn) -> RateLimited:
    return RateLimited(
        f"This key has made its {limit} calls for the minute. Wait {turn.seconds_left} s, or ask "
        "the operator to raise SYNC_RATE_LIMIT.",
        turn.seconds_left,
    )


def _no_valid_key(knock: Knock, key: KnownKey | None, turn: Turn) -> SyncError:
    fault = "This key was revoked." if key else "There is no valid key in this call."
    message = _ENDED.get(knock.form, f"{fault} {_HOW_TO_SIGN_IN}")
    if turn.number > FAILED_SIGN_INS_A_MINUTE:
        return RateLimited(
            f"Too many such calls came from your address. {message}", turn.seconds_left
        )
    return Unauthenticated(message)
