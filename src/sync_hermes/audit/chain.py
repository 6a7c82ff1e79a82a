"""Each row's hash covers that row and the hash before it. This is a stored format."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime

GENESIS = "0" * 64
# What a row's hash covers, after its number and its time.
COLUMNS = (
    *("id", "surface", "operation", "outcome", "tenant_id", "caller_kind", "caller_id", "key_id"),
    *("service_key_id", "person_id", "team_id", "object_id"),
)

_encode = json.JSONEncoder(separators=(",", ":"), default=repr).encode


def stamp(at: datetime) -> str:
    """`at` is in UTC."""
    return at.isoformat(timespec="microseconds")


def linked(before: str, seq: int, at: str, values: Sequence[object]) -> str:
    return hashlib.sha256(_encode([before, seq, at, *values]).encode()).hexdigest()
