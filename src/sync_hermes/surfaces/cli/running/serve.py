"""`serve`: runs the service in the foreground."""

from typing import Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT, service_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Host, Port

commands = typer.Typer()


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    public_url: Annotated[
        str | None, typer.Option(help="Where a tunnel or a proxy offers the service.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="How many processes.")] = 1,
) -> None:
    """Serve the console, the REST API, MCP and the skill."""
    from sync_hermes.api.operation import MCP_PATH
    from sync_hermes.app.service import Service
    from sync_hermes.core.sockets import listen
    from sync_hermes.surfaces.http import server
    from sync_hermes.surfaces.http.addresses import Addresses

    settings = Settings.from_environment()
    addresses = Addresses(host, public_url and service_url(public_url))
    with Service(settings):
        # Migrate before workers start, so that a store that cannot be opened is reported once.
        pass
    with listen(host, port) as listener:
        url = addresses.public_url or addresses.local_url(listener.getsockname()[1])
        output.remark(
            f"Serving at {url}\n  Console: sync-hermes login-link PERSON --url {url}\n"
            f"  MCP: {url}{MCP_PATH}\n  Reference: {url}/api/docs"
        )
        server.serve(settings, addresses, listener, workers)
