"""Reads another service's HTTP response, within limits of size and time."""

import time
from collections.abc import Iterable

from sync_hermes.core.errors import TooLarge, Unavailable


def read_reply(
    parts: Iterable[bytes], service: str, *, most_bytes: int, seconds: float, if_too_large: str
) -> bytes:
    # An HTTP client's timeout applies to each read, so it does not end a reply that trickles.
    deadline = time.monotonic() + seconds
    body = bytearray()
    for part in parts:
        body += part
        if len(body) > most_bytes:
            raise TooLarge(f"{service}'s answer is over {most_bytes >> 20} MB. {if_too_large}")
        if time.monotonic() > deadline:
            raise Unavailable(f"{service}'s answer is coming too slowly. Try again later.")
    return bytes(body)
