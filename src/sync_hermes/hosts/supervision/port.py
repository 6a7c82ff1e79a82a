"""Finds out what is listening on a local port, without sending it any key."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from sync_hermes.api.push import JWKS_PATH
from sync_hermes.core.encryption import KEY_FILE, Cipher
from sync_hermes.core.errors import Conflict, Unavailable
from sync_hermes.core.settings import Settings
from sync_hermes.core.sockets import listen
from sync_hermes.teams.a2a_tasks.push.signing import Signer

_LARGEST_REPLY = 1_000


def answers(port: int) -> bool:
    return bool(_get(port, "/healthz") == {"status": "ok"})


def is_served(settings: Settings, port: int) -> bool:
    """Whether this store's service has the port, judged by the public key that it publishes."""
    published = _get(port, JWKS_PATH)
    has_key = settings.encryption_key or (settings.home / KEY_FILE).exists()
    return bool(published and has_key and published == Signer(Cipher(settings)).jwks())


def check_is_free(port: int) -> None:
    try:
        listen("127.0.0.1", port).close()
    except Unavailable:
        if answers(port) and _get(port, JWKS_PATH):
            raise Conflict(
                f"Port {port} is held by the service of another store, such as the demo. "
                "Stop that, or choose another port with --port."
            ) from None
        raise Conflict(
            f"Port {port} is held by another program, or is not yours to use. "
            "Choose another with --port."
        ) from None


def _get(port: int, path: str) -> Any:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", path)
            reply = connection.getresponse()
            return json.loads(reply.read(_LARGEST_REPLY)) if reply.status == 200 else None
    except (OSError, HTTPException, ValueError):
        return None
