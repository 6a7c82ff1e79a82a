"""Checks the service, the key, the profile, MCP and the orchestrator, as an agent would."""

import asyncio
from collections.abc import Generator
from contextlib import closing

from sync_hermes.api.access import GET_IDENTITY
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.profiles import GET_PROFILE, LOW_CONFIDENCE, Profile
from sync_hermes.core.errors import SyncError, Unavailable
from sync_hermes.core.text import count_of, listed, shorten
from sync_hermes.core.urls import is_loopback
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.standalone.shared import signing
from sync_hermes.standalone.shared.service import ServiceError, exchange

_NEW_KEY = "Make an agent key with `sync-hermes key create PERSON`, and install again with it."


def check_service(
    connection: Connection, situation: str | None, signs_calls: bool = False
) -> Generator[Finding, None, Profile | None]:
    """Yields findings. Returns the profile for the situation, or None if it cannot be read."""
    try:
        with closing(HttpTransport(*connection)) as transport:
            identity = Client(transport).call(GET_IDENTITY)
            profile = Client(transport).call(GET_PROFILE, situation=situation)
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
    yield _check_mcp(connection, signs_calls)
    return profile


def _check_profile(profile: Profile) -> Finding:
    counts = [count_of(profile.choices_count, "choice")]
    if profile.interview:
        counts.append(count_of(profile.interview.answers, "interview answer"))
    if profile.principles:
        counts.append(count_of(len(profile.principles), "principle"))
    size = f"{listed(counts)}, confidence {profile.model_confidence}"
    if profile.model_confidence >= LOW_CONFIDENCE or profile.principles:
        return passed("profile", size)
    fix = "Record choices with reasons (`sync-hermes import`), then run `sync-hermes reflect`."
    if not profile.interview:
        fix += " With none at hand, start with `sync-hermes interview`."
    return warning("profile", f"It has {size}, so the agent will hedge.", fix)


def _check_mcp(connection: Connection, signs_calls: bool) -> Finding:
    try:
        tools, is_open = asyncio.run(asyncio.wait_for(_try_mcp(connection, signs_calls), 30))
    except Exception as error:  # The client raises its transport's errors, in groups.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return failed(
            "MCP tools",
            f"REST answers, and MCP does not ({shorten(str(error) or repr(error), 160)}).",
            f"Behind a tunnel or a proxy, start the service with `--public-url {connection.url}`.",
        )
    if is_open:
        return failed(
            "MCP tools",
            "They answer a call that the plugin has not signed.",
            f"Upgrade the service, and have any proxy pass on the header {signing.HEADER}.",
        )
    return passed("MCP tools", ", ".join(tools))


async def _try_mcp(connection: Connection, signs_calls: bool) -> tuple[list[str], bool]:
    """Returns the tools, and whether one answered an unsigned call that it should have refused."""
    import httpx2
    import mcp
    from mcp.client.streamable_http import streamable_http_client

    headers = {"Authorization": f"Bearer {connection.key}"}
    headers |= {signing.HEADER: signing.REQUIRED} if signs_calls else {}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=not is_loopback(connection.url)) as http,
        mcp.Client(streamable_http_client(connection.mcp_url, http_client=http)) as client,
    ):
        tools = [tool.name for tool in (await client.list_tools()).tools]
        return tools, signs_calls and not (await client.call_tool(GET_PROFILE.tool_name)).is_error


def check_orchestrator(url: str, key: str) -> Finding:
    """Makes a call that the orchestrator forwards to the service, which tests both keys."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": {"pageSize": 1}}
    fix = "Have `sync-hermes orchestrator serve` started, or install again if it has moved."
    try:
        reply = exchange(url, key, call, 15, {"A2A-Version": "1.0"})
        return (
            failed("orchestrator", str(reply["error"]["message"]))
            if "error" in reply
            else passed("orchestrator", url)
        )
    except (ServiceError, LookupError, TypeError) as error:
        return failed("orchestrator", f"At {url}, {error}.", fix)
