"""The audit log's hash chain: each row's hash covers that row and the previous hash.

The hashes are stored, so the way they are computed must not change.
"""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime

GENESIS = "0" * 64
# The columns that a row's hash covers, after its sequence number and its time.
COLUMNS = (
    *("id", "surface", "operation", "outcome", "tenant_id", "caller_kind", "caller_id", "key_id"),
    *("service_key_id", "person_id", "team_id", "object_id"),
)

_encode = json.JSONEncoder(separators=(",", ":"), default=repr).encode


def stamp(at: datetime) -> str:
    """Formats a UTC time for hashing."""
    return at.isoformat(timespec="microseconds")


def row_hash(before: str, seq: int, at: str, values: Sequence[object]) -> str:
    return hashlib.sha256(_encode([before, seq, at, *values]).encode()).hexdigest()
