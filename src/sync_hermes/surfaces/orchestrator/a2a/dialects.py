"""Negotiates the A2A version and the JSON media type with a caller."""

from a2a.utils.constants import A2A_JSON_MEDIA_TYPE
from a2a.utils.errors import VersionNotSupportedError
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Scope

CURRENT, OLDER = "1.0", "0.3"


def version_in(request: Request) -> str:
    """Returns the major and minor version that the caller asked for, by default 0.3."""
    named = request.headers.get("a2a-version") or request.query_params.get("A2A-Version") or OLDER
    return ".".join(named.split(".")[:2])


def served_version_in(request: Request) -> str:
    """Returns the version, or raises if unsupported. The SDK alone would serve 1.1 as 1.0."""
    if (version := version_in(request)) not in (CURRENT, OLDER):
        raise VersionNotSupportedError(f"The orchestrator speaks A2A {CURRENT} and {OLDER}.")
    return version


def label_json(start: Message, scope: Scope) -> None:
    """Labels a response application/json, as A2A 1.0.0 requires, unless the caller named A2A's
    type. Later versions of the specification prefer that type.
    """
    asked, given = Headers(scope=scope), MutableHeaders(scope=start)
    named = f"{asked.get('accept')} {asked.get('content-type')}".lower()
    if given.get("content-type") == A2A_JSON_MEDIA_TYPE and A2A_JSON_MEDIA_TYPE not in named:
        given["content-type"] = "application/json"
