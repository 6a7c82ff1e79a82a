"""Fathom's deliveries. A signature takes the place of a key."""

from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from sync_hermes.api.fathom import MAX_DELIVERY, RECEIVE_DELIVERY, WEBHOOK_PATH
from sync_hermes.app.service import Service
from sync_hermes.core.errors import SyncError, Unauthenticated
from sync_hermes.core.text import printable
from sync_hermes.door.door import Request
from sync_hermes.door.lobby import Lobby
from sync_hermes.surfaces.http.bearer import knock_from
from sync_hermes.surfaces.http.problems import refusal
from sync_hermes.surfaces.http.rest import body_of, object_in


def route(service: Service, lobby: Lobby) -> Route:
    async def accept(request: HttpRequest) -> None:
        body = await body_of(request, MAX_DELIVERY)
        hook = printable(request.path_params["hook"])
        sender = await run_in_threadpool(service.fathom_sender, hook, request.headers, body)
        if sender is None:
            # As a knock with no key, it is audited and throttled like any failed sign-in.
            knock = knock_from(request.scope, "webhook", RECEIVE_DELIVERY.name)._replace(key="")
            with suppress(Unauthenticated):
                await lobby.admit(knock)
            raise Unauthenticated("The signature does not hold, or is over five minutes old.")
        caller, team = sender
        await lobby.run(
            caller, Request(RECEIVE_DELIVERY, {"team": team, "meeting": object_in(body)})
        )

    async def endpoint(request: HttpRequest) -> Response:
        try:
            await accept(request)
        except SyncError as error:
            return refusal(error)
        return Response(status_code=202)

    return Route(WEBHOOK_PATH, endpoint, methods=["POST"])
