"""The web application: the routes, in the order in which they are tried."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.push import JWKS_PATH
from sync_hermes.app.service import Service, check_writable
from sync_hermes.surfaces.console import routes as console
from sync_hermes.surfaces.http import documents, rest, webhooks
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.mcp import McpEndpoint
from sync_hermes.surfaces.monitoring.middleware import Monitored


def create_application(service: Service, addresses: Addresses) -> Monitored:
    batcher = ReadBatcher(service.dispatcher)
    mcp = McpEndpoint(batcher, addresses)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with service, closing(batcher), service.jobs.in_background():
            async with mcp.running():
                yield

    async def healthz(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    def push_keys(_: Request) -> Response:
        return JSONResponse(service.signer.jwks())

    application = Starlette(
        # Starlette tries the routes one by one, so the most frequent calls come first.
        routes=[
            Route("/healthz", healthz),
            Route(MCP_PATH, mcp),
            *rest.routes(batcher),
            webhooks.route(service, batcher),
            Route(JWKS_PATH, push_keys),
            *console.routes(batcher, addresses.public_url),
            *documents.routes(addresses.public_url),
        ],
        exception_handlers=dict.fromkeys((HTTPException, Exception), console.on_error),
        lifespan=lifespan,
    )
    check = partial(asyncio.to_thread, check_writable, service.database)
    return Monitored(application, check, service.settings.monitoring)
