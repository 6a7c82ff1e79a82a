"""Reads the caller's credentials from an HTTP request's headers."""

from starlette.types import Scope

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api.operation import SERVICE_KEY_HEADER
from sync_hermes.surfaces.monitoring.logs import request_id

_SERVICE_KEY = SERVICE_KEY_HEADER.lower().encode()


def credentials_from(scope: Scope, surface: str, operation: str) -> Credentials:
    key, service_key, tool = "", None, ""
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, token = value.decode("latin-1").partition(" ")
            key = token.strip() if scheme.lower() == "bearer" else ""
        elif name == _SERVICE_KEY:
            service_key = value.decode("latin-1").strip()
        elif name == b"mcp-name":
            tool = value.decode("latin-1")
    client = scope.get("client")
    address = client[0] if client else ""
    return Credentials(key, address, surface, operation, service_key, tool, id=request_id.get())
