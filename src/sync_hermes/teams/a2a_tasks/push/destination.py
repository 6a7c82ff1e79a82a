"""Validates webhook addresses: they must be public, or in a network that the operator allows."""

import socket
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx2

from sync_hermes.core.errors import Invalid, Unavailable
from sync_hermes.core.settings import Network

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def checked_url(text: str, allowed: Collection[Network]) -> httpx2.URL:
    """Validates a URL without a DNS lookup, so that an obvious mistake is refused at once."""
    try:
        url = httpx2.URL(text)
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 1 << 16
    except (httpx2.InvalidURL, ValueError):
        usable = False
    if not usable or url.userinfo:
        raise Invalid("A webhook is an http or https URL, with no password in it.")
    is_local = url.host.rstrip(".").rpartition(".")[2] == "localhost"
    with suppress(ValueError):  # The host is a name, not an IP address.
        _check(ip_address("127.0.0.1" if is_local else url.host), allowed)
    return url


def addresses_of(url: httpx2.URL, allowed: Collection[Network]) -> list[str]:
    """Resolves the host and validates each address.

    The sender connects to these addresses, since a second lookup could return others.
    """
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unavailable("The webhook's name does not resolve.") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    for address in addresses:
        _check(ip_address(address), allowed)
    return addresses


def _check(address: IPv4Address | IPv6Address, allowed: Collection[Network]) -> None:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_routed = address.version == 4 or address in _GLOBAL_UNICAST
    if address.is_global and is_routed and not address.is_multicast:
        return
    if not any(address in network for network in allowed):
        raise Invalid(
            "The webhook's address is private. The operator can allow its network with "
            "SYNC_PUSH_NETWORKS, in the service's environment."
        )
