"""The web application: the routes, in the order in which they are tried."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import Any

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.routing import Route

from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.push import JWKS_PATH
from sync_hermes.app.readiness import check_writable
from sync_hermes.app.service import Service
from sync_hermes.door.lobby import Lobby
from sync_hermes.monitoring.monitored import Monitored
from sync_hermes.surfaces.console import routes as console
from sync_hermes.surfaces.http import pages, rest, webhooks
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.mcp import McpEndpoint
from sync_hermes.surfaces.http.shortcuts import Shortcuts


def create_application(service: Service, addresses: Addresses) -> Monitored:
    lobby = Lobby(service.door)
    mcp = McpEndpoint(lobby, addresses)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service, closing(lobby), service.jobs.in_background():
            async with mcp.running():
                yield

    application = FastAPI(
        lifespan=lifespan,
        openapi_url=None,  # Ours comes from the registry.
        exception_handlers=dict.fromkeys((HTTPException, Exception), console.on_error),
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @application.api_route("/healthz", methods=["GET", "HEAD"])
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    @application.get(JWKS_PATH)
    def push_keys() -> dict[str, Any]:
        return service.signer.jwks()

    operations = [*rest.routes(lobby), Route(MCP_PATH, mcp)]
    application.add_middleware(Shortcuts, operations)
    application.router.routes += [
        *operations,
        webhooks.route(service, lobby),
        *console.routes(lobby, addresses.public_url),
    ]
    application.include_router(pages.router(addresses.public_url))
    check = partial(asyncio.to_thread, check_writable, service.database)
    return Monitored(application, check, service.settings.monitoring)
