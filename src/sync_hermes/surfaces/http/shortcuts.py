"""Finds a route with a fixed path by one look-up. The router would try each of hundreds in turn."""

from collections.abc import Iterable

from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send


class Shortcuts:
    """Only for endpoints that are plain ASGI and make their own refusals."""

    def __init__(self, app: ASGIApp, routes: Iterable[Route]) -> None:
        self._router = app
        self._endpoints = {
            (method, route.path): route.app
            for route in routes
            if not route.param_convertors
            for method in route.methods or ["POST"]
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if endpoint := self._endpoints.get((scope.get("method", ""), scope.get("path", ""))):
            scope["endpoint"] = endpoint  # As the router does, for the log and the metrics.
        await (endpoint or self._router)(scope, receive, send)
