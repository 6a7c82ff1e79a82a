"""The transport to a running service."""

from typing import Any
from urllib.parse import quote

import httpx2

from sync_hermes.api.fields import Input
from sync_hermes.api.operation import PREFIX, Operation, Route
from sync_hermes.core.errors import (
    Forbidden,
    RateLimited,
    SyncError,
    TooLarge,
    Unauthenticated,
    Unavailable,
    error_for_status,
)
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import is_loopback, service_url

_IMPORT_SECONDS = 3_600  # A large import is one call.


class HttpTransport:
    def __init__(self, url: str, key: str, seconds: int = 90) -> None:
        if not (key.isascii() and key.isprintable() and key.strip()):
            raise Unauthenticated("The key holds characters that no key has. Copy it again.")
        self._url = service_url(url)
        self._seconds = seconds
        self._http = httpx2.Client(
            base_url=self._url + PREFIX,
            headers={"Authorization": f"Bearer {key.strip()}"},
            trust_env=not is_loopback(self._url),  # A proxy cannot reach this machine's loopback.
        )

    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        if operation.route is None:
            raise Forbidden(
                f"Only the operator may call {operation.name}. "
                "Run it where the store is, without SYNC_URL."
            )
        usual = _IMPORT_SECONDS if operation.route.max_body > 1 << 20 else self._seconds
        seconds = operation.route.seconds or usual
        try:
            response = self._http.send(self._request(operation.route, arguments, seconds))
        except httpx2.HTTPError as error:
            raise Unavailable(
                f"No answer from {self._url} ({shorten(str(error), 80)}). "
                "Check the URL, and that `sync-hermes serve` is running."
            ) from error
        if not response.is_success:
            raise self._refusal(response)
        return response.content

    def close(self) -> None:
        self._http.close()

    def _request(self, route: Route, arguments: Input, seconds: int) -> httpx2.Request:
        values = arguments.model_dump(mode="json", exclude_none=True)
        in_path = {name: quote(str(values.pop(name)), safe="") for name in route.path_arguments}
        request = self._http.build_request(
            route.method,
            route.path.format(**in_path),
            params=None if route.has_body else values,
            json=values if route.has_body else None,
            timeout=httpx2.Timeout(seconds, connect=min(seconds, 10)),
        )
        if len(request.content) > route.max_body:
            raise TooLarge(
                f"One call may carry {route.max_body >> 20} MB, and this is more. "
                "Send it in parts, or run it where the store is, without SYNC_URL."
            )
        return request

    def _refusal(self, response: httpx2.Response) -> SyncError:
        try:
            problem = response.json()
            detail, _ = str(problem["detail"]), problem["code"]
        except (ValueError, KeyError, TypeError):
            return Unavailable(
                f"{self._url} answered {response.status_code}, and not as a Sync Hermes service "
                "does. Check the URL, and any proxy in between."
            )
        wait = response.headers.get("Retry-After", "")
        if response.status_code == RateLimited.status and wait.isdecimal():
            return RateLimited(detail, int(wait))
        return error_for_status(response.status_code, detail)
