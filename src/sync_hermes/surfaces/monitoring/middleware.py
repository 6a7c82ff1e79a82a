"""Middleware that gives each request an id, counts and logs it, and adds /readyz and /metrics."""

import asyncio
import hmac
import logging
from http import HTTPMethod, HTTPStatus
from time import perf_counter

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sync_hermes.api.openapi import Problem
from sync_hermes.core.clock import system_clock
from sync_hermes.core.errors import NotFound, SyncError, Unauthenticated, Unavailable
from sync_hermes.core.ids import new_id
from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.surfaces.monitoring import metrics
from sync_hermes.surfaces.monitoring.logs import request_id
from sync_hermes.surfaces.monitoring.readiness import READY_PATH, Check, Readiness

_METHODS = frozenset(method.value for method in HTTPMethod)
_log = logging.getLogger("sync_hermes")


class Monitored:
    def __init__(self, inside: ASGIApp, check: Check, settings: MonitoringSettings) -> None:
        self.readiness = Readiness(check)
        self._inside = inside
        self._key = settings.metrics_key or ""
        self._metrics = metrics.Metrics() if self._key else None
        self._logs_all = settings.log_level == "info"
        self._own = {READY_PATH: self._ready, "/metrics": self._serve_metrics}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path")
        if path == "/healthz" or scope["type"] != "http":
            return await self._inside(scope, receive, send)
        if path in self._own and scope["method"] in ("GET", "HEAD"):
            request_id.set(None)
            return await (await self._own[path](scope))(scope, receive, send)
        # Always a new id, since one sent by the caller could hold anything.
        id_, began, status = new_id(system_clock()), perf_counter(), 500
        request_id.set(id_)  # Not reset, so that the server's log of an uncaught error has it too.

        async def with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id_.encode())]
            await send(message)

        try:
            return await self._inside(scope, receive, with_id)
        finally:
            if self._metrics or self._logs_all or status >= 500:
                self._record(scope, status, perf_counter() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        # The route's pattern is recorded, and never the path, which may hold a token.
        route = getattr(scope.get("route"), "path", "") or "other"
        if self._metrics:
            self._metrics.count(method, route, status, seconds)
        if self._logs_all or status >= 500:
            facts = {"method": method, "route": route, "status": status}
            request = facts | {"ms": round(seconds * 1000, 1)}
            level = logging.ERROR if status >= 500 else logging.INFO
            _log.log(level, "A request ended.", extra={"request": request})

    async def _ready(self, _: Scope) -> Response:
        fault = await self.readiness.fault()
        return _problem(Unavailable(fault)) if fault else JSONResponse({"status": "ready"})

    async def _serve_metrics(self, scope: Scope) -> Response:
        if self._metrics is None:
            return _problem(NotFound("Metrics are off. The operator sets SYNC_METRICS_KEY."))
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(key.encode(), self._key.encode()):
            return _problem(Unauthenticated("Send SYNC_METRICS_KEY as the bearer."))
        text = await asyncio.to_thread(self._metrics.text, not await self.readiness.fault())
        return Response(text, media_type=metrics.MEDIA_TYPE)


def _problem(error: SyncError) -> Response:
    title = HTTPStatus(error.status).phrase
    document = Problem(title=title, status=error.status, detail=str(error), code=error.code)
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else None
    return Response(document.model_dump_json(), error.status, headers, "application/problem+json")
