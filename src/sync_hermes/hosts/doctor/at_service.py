"""The links from a key to the profile, tried as the agent would use them."""

import asyncio
from collections.abc import Generator
from contextlib import closing

from sync_hermes.api.access import GET_IDENTITY
from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.profiles import GET_PROFILE, LOW_CONFIDENCE, Profile
from sync_hermes.api.rules import CallerKind
from sync_hermes.core.errors import SyncError, Unavailable
from sync_hermes.core.text import count_of, shorten
from sync_hermes.core.urls import is_loopback
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning

_NEW_KEY = "Make an agent key with `sync-hermes key create PERSON`, and install again with it."


def check_service(connection: Connection) -> Generator[Finding, None, Profile | None]:
    """Returns the profile, if the chain holds that far."""
    try:
        with closing(HttpTransport(*connection)) as transport:
            identity = Client(transport).call(GET_IDENTITY)
            profile = Client(transport).call(GET_PROFILE)
    except Unavailable as error:
        yield failed("service", str(error), "Start it with `sync-hermes serve`.")
        return None
    except SyncError as error:
        yield failed("key", str(error), _NEW_KEY)
        return None

    if connection.url.startswith("http:") and not is_loopback(connection.url):
        yield warning("service", "The key travels unencrypted.", "Put the service behind https.")
    else:
        yield passed("service", connection.url)
    if identity.kind is CallerKind.AGENT:
        yield passed("key", f"{identity.person}'s agent key")
    else:
        yield warning("key", "An agent with this human key could record choices.", _NEW_KEY)
    yield _check_profile(profile)
    yield _check_mcp(connection)
    return profile


def _check_profile(profile: Profile) -> Finding:
    counts = [count_of(profile.choices_count, "choice")]
    if profile.interview:
        counts.append(count_of(profile.interview.answers, "interview answer"))
    size = f"{' and '.join(counts)}, confidence {profile.model_confidence}"
    if profile.model_confidence >= LOW_CONFIDENCE:
        return passed("profile", size)
    fix = "Record choices with their reasons: `sync-hermes import` or `sync-hermes choice add`."
    if not profile.interview:
        fix += " With none at hand, start with `sync-hermes interview`."
    return warning("profile", f"It has {size}, so the agent will hedge.", fix)


def _check_mcp(connection: Connection) -> Finding:
    try:
        tools = asyncio.run(asyncio.wait_for(_list_tools(connection), 30))
    except Exception as error:  # The client raises its transport's errors, in groups.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return failed(
            "MCP tools",
            f"REST answers, and MCP does not ({shorten(str(error) or repr(error), 160)}).",
            f"Behind a tunnel or a proxy, start the service with `--public-url {connection.url}`.",
        )
    return passed("MCP tools", ", ".join(tools))


async def _list_tools(connection: Connection) -> list[str]:
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {connection.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=not is_loopback(connection.url)) as http,
        mcp.Client(streamable_http_client(connection.mcp_url, http_client=http)) as client,
    ):
        return [tool.name for tool in (await client.list_tools()).tools]
