"""Opens the socket that a server listens on."""

import socket

from sync_hermes.core.errors import Unavailable


def listen(host: str, port: int) -> socket.socket:
    """Binds the port before the server starts, so that a port in use is reported first."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port} ({error}). Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
