"""The service's addresses, and the checks of a request's Host and Origin against them."""

from typing import NamedTuple
from urllib.parse import urlsplit

from sync_hermes.core.urls import is_loopback


class Addresses(NamedTuple):
    host: str = "127.0.0.1"  # The address that the service listens on.
    public_url: str | None = None  # The service's URL through a tunnel or a proxy.

    def local_url(self, port: int) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def answers_to(self, host_header: str) -> bool:
        """Guards a loopback service against DNS rebinding. On a network, any host name passes."""
        on_a_network = self.host in ("0.0.0.0", "::") or not is_loopback(self.local_url(0))
        return on_a_network or self.is_own_origin(f"http://{host_header}")

    def is_own_origin(self, origin: str) -> bool:
        own = (self.host, self.public_url and urlsplit(self.public_url).hostname)
        try:
            return is_loopback(origin) or (urlsplit(origin).hostname or "-") in own
        except ValueError:
            return False
