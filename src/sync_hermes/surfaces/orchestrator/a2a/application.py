"""The orchestrator's web application."""

import hashlib
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache

from a2a.server.routes import create_jsonrpc_routes, create_rest_routes
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, Router

from sync_hermes.api.push import JWKS_PATH
from sync_hermes.core.errors import SyncError
from sync_hermes.core.settings import MonitoringSettings
from sync_hermes.surfaces.monitoring.middleware import Monitored
from sync_hermes.surfaces.orchestrator.a2a.card import card_at
from sync_hermes.surfaces.orchestrator.a2a.dialects import OLDER, version_in
from sync_hermes.surfaces.orchestrator.a2a.handler import BLOCKING_SECONDS, Handler
from sync_hermes.surfaces.orchestrator.a2a.middleware import ContextBuilder, HttpMiddleware, refusal
from sync_hermes.surfaces.orchestrator.models import Responder
from sync_hermes.surfaces.orchestrator.service_client import ServiceClient
from sync_hermes.surfaces.orchestrator.tasks import TaskRunner

CARD_PATH = "/.well-known/agent-card.json"


def create_application(
    service: ServiceClient,
    responder: Responder,
    public_url: str | None = None,
    blocking_seconds: float = BLOCKING_SECONDS,
    monitoring: MonitoringSettings | None = None,
) -> Monitored:
    # The SDK logs unreadable requests in full, which could leak a caller's text.
    logging.getLogger("a2a").setLevel(logging.CRITICAL)
    task_runner = TaskRunner(responder)
    handler, contexts = Handler(task_runner, blocking_seconds), ContextBuilder()
    methods = [
        *create_jsonrpc_routes(handler, "/", contexts, enable_v0_3_compat=True),
        *create_rest_routes(handler, contexts),
    ]

    async def card(request: Request) -> Response:
        url = public_url or str(request.base_url).rstrip("/")
        body, tag = _card(url, version_in(request) == OLDER)
        headers = {"ETag": tag, "Cache-Control": "max-age=300", "Vary": "A2A-Version"}
        # `in`, since a proxy may have added the `W/` prefix.
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, headers=headers, media_type="application/json")

    async def push_keys(_: Request) -> Response:
        try:
            return JSONResponse(await service.push_keys())
        except SyncError as error:
            return refusal(error)

    async def healthz(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        await task_runner.stop()
        await service.close()

    routes = [
        Route("/healthz", healthz),
        Route(CARD_PATH, card),
        Route(JWKS_PATH, push_keys),
        Mount("", HttpMiddleware(Router(methods), service)),
    ]
    application = Starlette(routes=routes, lifespan=lifespan)
    return Monitored(application, service.check_ready, monitoring or MonitoringSettings())


@lru_cache(maxsize=8)
def _card(url: str, with_older_fields: bool) -> tuple[bytes, str]:
    body = json.dumps(card_at(url, with_older_fields)).encode()
    return body, f'"{hashlib.sha256(body).hexdigest()[:16]}"'
