import socket

from sync_hermes.core.errors import Unavailable


def listen(host: str, port: int) -> socket.socket:
    """Apart from serving, so that a taken port is known before anything is promised."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port} ({error}). Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
