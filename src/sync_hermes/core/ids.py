"""Identifiers that sort by time, so that an index on them grows at its end."""

import secrets
from datetime import datetime


def new_id(at: datetime) -> str:
    return f"{int(at.timestamp() * 1000):011x}{secrets.token_hex(8)}"
