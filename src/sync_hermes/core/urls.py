"""Validates and normalizes a service URL that a person typed."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from sync_hermes.core.errors import Invalid

DEFAULT_PORT = 8420
ORCHESTRATOR_PORT = 8421


def service_url(text: str) -> str:
    """Validates the URL, and returns it without a trailing slash or a pasted API path."""
    url = text.strip().rstrip("/").removesuffix("/mcp").removesuffix("/api/agent/v1")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        _check_host(parts.hostname or "")
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or any(mark in url for mark in " ?#@"):
        raise Invalid(
            "The service's URL should look like http://127.0.0.1:8420 or "
            "https://sync.example.com, with no query and no password."
        )
    return url


def _check_host(host: str) -> None:
    """Raises ValueError for an empty or overlong label, or a number that is no address."""
    host.encode("idna")
    if re.fullmatch(r"(\d+\.){3}\d+", host):
        ip_address(host)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
