"""A request's body, read within its limits before the SDK sees it."""

from pydantic_core import from_json
from starlette.types import Receive

from sync_hermes.api.inquiries import GET_REACH
from sync_hermes.core.errors import TooLarge
from sync_hermes.orchestrator.service import Caller

MAX_BODY = 5 << 20
MAX_VALUES = 10_000  # Protobuf takes about 5 µs for each, on the thread that serves everyone.

_READ_ON_TRUST = 4 << 10  # Past this, the key is checked before more is done.
_NO_JSON = b"?"


async def body_of(caller: Caller, receive: Receive) -> bytes:
    body, more = bytearray(), True
    while more:
        message = await receive()
        before, more = len(body), message.get("more_body", False)
        body += message.get("body", b"")
        if before <= _READ_ON_TRUST < len(body):
            await caller.call(GET_REACH)
        if len(body) > MAX_BODY:
            raise TooLarge(
                f"A request may be {MAX_BODY >> 20} MB at most. A person can hand in a longer "
                "transcript with `sync-hermes capture`."
            )
    try:
        values = [from_json(body or b"{}", allow_inf_nan=False)]
    except ValueError:  # The SDK would take NaN, or half a character, and fail on it later.
        return _NO_JSON
    for value in values:  # It grows as we go.
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MAX_VALUES:
            raise TooLarge(f"A request may hold {MAX_VALUES:,} JSON values at most.")
    return bytes(body)
