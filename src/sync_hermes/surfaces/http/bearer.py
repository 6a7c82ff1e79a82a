"""The credential in an HTTP request."""

from starlette.types import Scope

from sync_hermes.door.admission import Knock


def knock_from(scope: Scope, surface: str, operation: str) -> Knock:
    key = ""
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, token = value.decode("latin-1").partition(" ")
            key = token.strip() if scheme.lower() == "bearer" else ""
    client = scope.get("client")
    return Knock(key, client[0] if client else "", surface, operation)
