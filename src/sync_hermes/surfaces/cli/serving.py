import shlex
import shutil
import sys
from typing import Annotated

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT, service_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.profiles import show_block

commands = typer.Typer()

Host = Annotated[str, typer.Option(help="0.0.0.0 listens on every network.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@commands.command()
def demo(port: Port = DEFAULT_PORT) -> None:
    """Show two profiles of a made-up team, and serve them with a link to the console.

    It has a SQLite store of its own, in the folder `demo` of SYNC_HOME.
    """
    from sync_hermes.app.demo import demo_settings, load_demo, open_console
    from sync_hermes.core.listening import listen
    from sync_hermes.surfaces.http import server
    from sync_hermes.surfaces.http.addresses import Addresses

    settings, addresses = demo_settings(Settings.from_environment()), Addresses()
    with listen(addresses.host, port) as listener:
        with output.progress_bar() as progress:
            profiles, key = load_demo(settings, progress)
        output.say("A sample team. Its people and their words are made up.\n")
        for read in profiles:
            show_block(read)
            output.say()
        url = addresses.local_url(listener.getsockname()[1])
        command, link = own_command(), open_console(settings, url)
        output.say(
            f"Serving until Ctrl-C. This signs you in to the console as {link.person}:", "bold"
        )
        home = shlex.quote(str(settings.home))
        output.say(
            f"\n  {link.url}\n\nFor another link, or to see it as a member:\n"
            f"\n  SYNC_HOME={home} {command} login-link theo --url {url}\n"
        )
        output.say("To try it as an agent, in another terminal:", "bold")
        output.say(
            f"\n  export SYNC_API_KEY={key.key}\n"
            f"  SYNC_URL={url} {command} profile --situation 'Switch to a new database?'\n"
            f"  {command} hermes install --url {url}    # or: claude-code install\n"
            f"  {command} doctor --live\n"
            f"\nThat key is {key.person}'s. For choices of your own: {command} import --help"
        )
        server.serve(settings, addresses, listener, workers=1)


def own_command() -> str:
    if shutil.which("sync-hermes"):
        return "sync-hermes"
    as_module = sys.argv[0].endswith(".py")
    return shlex.join([sys.executable, "-m", "sync_hermes"] if as_module else sys.argv[:1])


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
    from sync_hermes.core.listening import listen
    from sync_hermes.surfaces.http import server
    from sync_hermes.surfaces.http.addresses import Addresses

    settings = Settings.from_environment()
    addresses = Addresses(host, public_url and service_url(public_url))
    with Service(settings):
        pass  # Migrated here, a store that cannot be opened gives one message, not one a worker.
    with listen(host, port) as listener:
        url = addresses.public_url or addresses.local_url(listener.getsockname()[1])
        output.remark(
            f"Serving at {url}\n  Console: sync-hermes login-link PERSON --url {url}\n"
            f"  MCP: {url}{MCP_PATH}\n  Reference: {url}/api/docs"
        )
        server.serve(settings, addresses, listener, workers)
