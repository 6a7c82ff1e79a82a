"""Verifies the signatures of Fathom's webhooks, by the Standard Webhooks specification."""

import base64
import hmac
import re
from collections.abc import Mapping
from datetime import datetime

from sync_hermes.core.errors import Invalid

_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)  # The specification's bounds.
_TOLERANCE_SECONDS = 300


def check_secret(secret: str) -> None:
    if _key_of(secret) is None:
        raise Invalid(
            f"A webhook secret is {_PREFIX} and then 32 or more characters of base64. "
            "Copy it again from the webhook's settings in Fathom."
        )


def is_signed(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> bool:
    """`body` must be the raw bytes, since parsed and reserialized JSON would not match."""
    named = {name.lower(): value.strip() for name, value in headers.items()}
    delivery = named.get("webhook-id", "")
    sent = named.get("webhook-timestamp", "")
    key = _key_of(secret)
    if key is None or not (delivery and delivery.isascii() and re.fullmatch("[0-9]{1,12}", sent)):
        return False
    if abs(now.timestamp() - int(sent)) > _TOLERANCE_SECONDS:
        return False
    digest = hmac.digest(key, f"{delivery}.{sent}.".encode() + body, "sha256")
    expected = f"v1,{base64.b64encode(digest).decode()}"
    # The header holds several signatures while a secret is being rotated.
    offered = named.get("webhook-signature", "").split()
    return any(one.isascii() and hmac.compare_digest(one, expected) for one in offered)


def _key_of(secret: str) -> bytes | None:
    prefix, encoded = secret.strip()[: len(_PREFIX)], secret.strip()[len(_PREFIX) :].rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return None
    return key if prefix == _PREFIX and len(key) in _KEY_BYTES else None
