"""An HTTP client for probes. It returns a refusal as an answer, instead of raising."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, Generic
from urllib.parse import quote

import httpx2
from pydantic import ValidationError

from sync_hermes.api.operation import MCP_PATH, MCP_STATUS, PREFIX, Operation, Out
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import is_loopback
from sync_hermes.surfaces.prove.verdicts import Inconclusive

_SECONDS = 60
_MCP_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": "2025-11-25",
}


class Surface(StrEnum):
    REST = "REST"
    MCP = "MCP"


@dataclass(frozen=True)
class Answer(Generic[Out]):
    operation: Operation[Any, Out]
    surface: Surface
    status: int  # Over MCP, the status that REST would give.
    body: dict[str, Any]
    retry_after: str | None

    @property
    def is_yes(self) -> bool:
        return 200 <= self.status < 300

    @property
    def reply(self) -> Out | None:
        """The parsed reply, or None. A 200 with any other body does not count as success."""
        try:
            return self.operation.output.model_validate(self.body) if self.is_yes else None
        except ValidationError:
            return None

    def __str__(self) -> str:
        detail = self.body.get("detail") or ("" if self.reply else "not as Sync Hermes answers")
        said = f" ({shorten(str(detail), 160)})" if detail else ""
        return f"{self.operation.name} over {self.surface} got {self.status}{said}"


class ProbeClient:
    def __init__(self, url: str) -> None:
        self.url = url
        self._http = httpx2.Client(
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),  # No session carries over.
            timeout=httpx2.Timeout(_SECONDS, connect=10),
            limits=httpx2.Limits(keepalive_expiry=3),  # Shorter than the server's keep-alive.
            trust_env=not is_loopback(url),
        )

    def send(self, method: str, url: str, **options: Any) -> httpx2.Response:
        try:
            return self._http.request(method, url, **options)
        # UnicodeError comes from a mistyped host.
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            origin = "/".join(url.split("/")[:3])  # A path may hold a link's secret.
            raise Inconclusive(
                f"No answer from {origin} ({shorten(str(error), 80)}). Check that it is running, "
                "and at that address."
            ) from None

    def ask(
        self,
        operation: Operation[Any, Out],
        surface: Surface,
        headers: Mapping[str, str],
        arguments: Mapping[str, Any],
    ) -> Answer[Out]:
        if surface is Surface.MCP:
            call = rpc("tools/call", {"name": operation.tool_name, "arguments": arguments})
            headers = {**_MCP_HEADERS, **headers}
            response = self.send("POST", self.url + MCP_PATH, json=call, headers=headers)
        else:
            route = operation.route
            assert route
            rest = dict(arguments)
            in_path = {name: quote(str(rest.pop(name)), safe="") for name in route.path_arguments}
            url = self.url + PREFIX + route.path.format(**in_path)
            given = {"json" if route.has_body else "params": rest}
            response = self.send(route.method, url, headers=headers, **given)
        status, body = response.status_code, object_in(response)
        if surface is Surface.MCP and response.is_success:
            status = dig(body, "result", "_meta", MCP_STATUS) or status
            said = {"detail": dig(body, "result", "content", 0, "text")}
            body = dig(body, "result", "structuredContent") or said
        return Answer(operation, surface, status, body, response.headers.get("Retry-After"))

    def close(self) -> None:
        self._http.close()


def surfaces_of(operation: Operation[Any, Any]) -> list[Surface]:
    return list(Surface) if operation.tool else [Surface.REST]


def token_in(link: str) -> str:
    """Keeps only a link's token, so that no reply can send a probe to another address."""
    return link.rpartition("/")[2]


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def rpc(method: str, params: Mapping[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def object_in(response: httpx2.Response) -> dict[str, Any]:
    try:
        return dict(response.json())
    except (TypeError, ValueError):
        return {}


def dig(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
