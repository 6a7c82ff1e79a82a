"""Posts to a webhook. Raises `Unavailable` if a retry may help, and `Invalid` if not."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress

import httpx2

from sync_hermes.api.push import SIGNATURE_HEADER, Webhook
from sync_hermes.core.errors import Invalid, Unavailable
from sync_hermes.core.settings import Network
from sync_hermes.teams.a2a_tasks.push.destination import addresses_of, checked_url

_SECONDS = 6  # For the whole exchange, however slowly the other side writes.
_CONNECT_SECONDS = 3


def send(webhook: Webhook, body: bytes, signature: str, allowed: Collection[Network]) -> int:
    url = checked_url(webhook.url, allowed)
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/a2a+json" if webhook.version == "1.0" else "application/json",
        SIGNATURE_HEADER: signature,
    }
    if webhook.token:
        headers["X-A2A-Notification-Token"] = webhook.token
    if webhook.scheme and webhook.credentials:
        headers["Authorization"] = f"{webhook.scheme} {webhook.credentials}"
    try:
        status = asyncio.run(_post(url, addresses_of(url, allowed), headers, body))
    except (httpx2.HTTPError, TimeoutError):
        raise Unavailable("The webhook did not answer.") from None
    if status >= 300:
        is_temporary = status >= 500 or status in (408, 425, 429)
        raise (Unavailable if is_temporary else Invalid)(f"The webhook answered {status}.")
    return status


async def _post(
    url: httpx2.URL, addresses: list[str], headers: Mapping[str, str], body: bytes
) -> int:
    """Uses no proxy and follows no redirect, since either would reach an unchecked address."""
    timeout = httpx2.Timeout(_SECONDS, connect=_CONNECT_SECONDS)
    transport = httpx2.AsyncHTTPTransport()
    async with asyncio.timeout(_SECONDS), httpx2.AsyncClient(transport=transport) as http:
        for address in addresses:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                async with http.stream(
                    "POST",
                    url.copy_with(host=address),
                    headers=headers,
                    content=body,
                    timeout=timeout,
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response:
                    return response.status_code
    raise Unavailable("No address of the webhook took a connection.")
