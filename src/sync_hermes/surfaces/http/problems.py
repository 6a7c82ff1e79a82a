"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route

from sync_hermes.api.openapi import Problem
from sync_hermes.core.errors import RateLimited, SyncError, Unauthenticated, notes_of

FAILED = "The service failed. The cause is in its log."

_log = logging.getLogger("sync_hermes")


def problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code)
    return Response(document.model_dump_json(), status, headers, "application/problem+json")


def refusal(error: SyncError) -> Response:
    log_causes(error)
    headers = {}
    if isinstance(error, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, RateLimited):
        headers["Retry-After"] = str(error.retry_after)
    return problem(error.status, error.code, str(error), headers)


def log_causes(error: SyncError) -> None:
    for note in notes_of(error):
        _log.error("%s: %s", error.code, note)


async def on_error(request: Request, error: Exception) -> Response:
    """Answers what no endpoint handled: an unknown path, a wrong method, or an uncaught error."""
    if not isinstance(error, HTTPException):
        return problem(500, SyncError.code, FAILED)
    code = HTTPStatus(error.status_code).name.lower()
    # Each method of a path has its own route, and Starlette's Allow header lists only the first.
    routes = [route for route in request.app.routes if isinstance(route, Route)]
    fitting = [route for route in routes if route.matches(request.scope)[0] is Match.PARTIAL]
    allowed = ", ".join(sorted({method for route in fitting for method in route.methods or ()}))
    headers = {"Allow": allowed} if allowed else error.headers
    return problem(error.status_code, code, "/api/docs lists the routes.", headers)
