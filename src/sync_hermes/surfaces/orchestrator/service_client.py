"""The orchestrator's MCP client for the service.

Each call has the caller's key and the service key.
"""

import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2

from sync_hermes.api.operation import MCP_PATH, MCP_STATUS, SERVICE_KEY_HEADER, In, Operation, Out
from sync_hermes.api.push import JWKS_PATH
from sync_hermes.core.errors import (
    BadServiceKey,
    RateLimited,
    SyncError,
    Unavailable,
    error_for_status,
)
from sync_hermes.core.urls import is_loopback
from sync_hermes.surfaces.monitoring.readiness import READY_PATH

# This MCP revision needs no handshake, so all callers can share one connection pool.
_REVISION = "2026-07-28"
_META = {
    "io.modelcontextprotocol/protocolVersion": _REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_SECONDS = 90
_NO_ANSWER = (
    "The orchestrator gets no answer from the Sync service. Try again, or tell its operator."
)
_log = logging.getLogger("sync_hermes")


class ServiceClient:
    def __init__(self, url: str, service_key: str, reread: Callable[[], str] | None = None) -> None:
        """`reread` returns the current service key, since `init` may replace it while this runs."""
        self._url, self._reread = url, reread
        self._http = httpx2.AsyncClient(
            headers={
                SERVICE_KEY_HEADER: service_key,
                "Accept": "application/json, text/event-stream",
                "Content-Type": "application/json",
                "MCP-Protocol-Version": _REVISION,
                "Mcp-Method": "tools/call",
            },
            # No cookie may pass between callers.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
            timeout=httpx2.Timeout(_SECONDS, connect=10),
            # Shorter than uvicorn's 5 s, or a call could reuse a connection just as it closes.
            limits=httpx2.Limits(max_connections=100, keepalive_expiry=3),
            trust_env=not is_loopback(url),
        )

    async def call_tool(self, key: str, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        with suppress(BadServiceKey):
            return await self._call_tool(key, name, arguments)
        with suppress(SyncError):
            if self._reread:
                self._http.headers[SERVICE_KEY_HEADER] = self._reread()
        try:
            return await self._call_tool(key, name, arguments)
        except BadServiceKey as error:
            _log.error(
                "The service refuses our key. `sync-hermes orchestrator init` makes another."
            )
            raise Unavailable(str(error)) from None

    async def _call_tool(self, key: str, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        params = {"name": name, "arguments": arguments, "_meta": _META}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        try:
            response = await self._http.post(
                self._url + MCP_PATH,
                content=json.dumps(request, ensure_ascii=False).encode(errors="replace"),
                headers={"Authorization": f"Bearer {key}", "Mcp-Name": name},
            )
            return _result_of(response)
        except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
            _log.error("No answer from the service at %s (%s).", self._url, type(error).__name__)
            raise Unavailable(_NO_ANSWER) from None

    async def push_keys(self) -> Any:
        """Returns the public keys that sign push notifications. It needs no caller's key."""
        try:
            return (await self._http.get(self._url + JWKS_PATH)).raise_for_status().json()
        except (httpx2.HTTPError, ValueError):
            raise Unavailable(_NO_ANSWER) from None

    async def check_ready(self) -> None:
        try:
            (await self._http.get(self._url + READY_PATH, timeout=10)).raise_for_status()
        except httpx2.HTTPError:
            raise Unavailable("The Sync service is not ready. Ask its /readyz why.") from None

    async def close(self) -> None:
        await self._http.aclose()


@dataclass(frozen=True)
class CallerClient:
    """Calls the service as one caller. It holds their key only for as long as their request."""

    service: ServiceClient
    key: str = field(repr=False)

    async def relay(
        self, operation: Operation[Any, Any], arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Returns the service's reply as raw JSON, or raises its `SyncError`."""
        return await self.service.call_tool(self.key, operation.tool_name, arguments)

    async def call(self, operation: Operation[In, Out], /, **arguments: Any) -> Out:
        return operation.output.model_validate(await self.relay(operation, arguments))


def _result_of(response: httpx2.Response) -> dict[str, Any]:
    reply = response.json()
    if response.status_code == RateLimited.status:
        raise RateLimited(reply["detail"], int(response.headers["Retry-After"]))
    if not response.is_success:
        if reply["code"] == BadServiceKey.code:
            raise BadServiceKey(reply["detail"])
        raise error_for_status(response.status_code, reply["detail"])
    result = reply["result"]
    if result.get("isError"):
        status = result.get("_meta", {}).get(MCP_STATUS, SyncError.status)
        raise error_for_status(status, result["content"][0]["text"])
    return dict(result["structuredContent"])
