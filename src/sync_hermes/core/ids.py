"""Makes ids and content digests.

An id starts with its time, so an index on ids grows at its end.
"""

import hashlib
import json
import secrets
from collections.abc import Mapping
from datetime import datetime


def new_id(at: datetime) -> str:
    return f"{int(at.timestamp() * 1000):011x}{secrets.token_hex(8)}"


def sha256_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def sha256_of_json(value: Mapping[str, object]) -> str:
    """Hashes the JSON with sorted keys. Do not change this: stores and agents hold such digests."""
    return sha256_of_text(json.dumps(value, sort_keys=True))


def digest_of_texts(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
