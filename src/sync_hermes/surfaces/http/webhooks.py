"""Receives Fathom's webhook deliveries, which are authenticated by a signature instead of a key."""

from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.api.fathom import MAX_DELIVERY, RECEIVE_DELIVERY, WEBHOOK_PATH
from sync_hermes.app.service import Service
from sync_hermes.core.errors import SyncError, Unauthenticated
from sync_hermes.core.text import printable
from sync_hermes.surfaces.http.credentials import credentials_from
from sync_hermes.surfaces.http.problems import refusal
from sync_hermes.surfaces.http.rest import object_in


def route(service: Service, batcher: ReadBatcher) -> Route:
    async def accept(request: HttpRequest) -> None:
        hook = printable(request.path_params["hook"])
        # For an unknown hook, the body is never read.
        if await run_in_threadpool(service.has_fathom_hook, hook):
            async with batcher.bodies.read(
                request.scope, request.receive, hook, MAX_DELIVERY
            ) as body:
                if sender := await run_in_threadpool(
                    service.fathom_sender, hook, request.headers, bytes(body.content)
                ):
                    caller, team = sender
                    delivery = {"team": team, "meeting": await object_in(body, RECEIVE_DELIVERY)}
                    await batcher.run(caller, Request(RECEIVE_DELIVERY, delivery))
                    return
        # Presenting an empty key gets the request audited and throttled like any failed sign-in.
        credentials = credentials_from(request.scope, "webhook", RECEIVE_DELIVERY.name)._replace(
            key=""
        )
        with suppress(Unauthenticated):
            await batcher.admit(credentials)
        raise Unauthenticated("The signature does not hold, or is over five minutes old.")

    async def endpoint(request: HttpRequest) -> Response:
        try:
            await accept(request)
        except SyncError as error:
            return refusal(error)
        return Response(status_code=202)

    return Route(WEBHOOK_PATH, endpoint, methods=["POST"])
