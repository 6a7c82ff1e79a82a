"""`demo`: serves a made-up team, and prints two profiles and a link into the console."""

import shlex

import typer

from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Port
from sync_hermes.surfaces.cli.start.profile import show_block, show_precedents

commands = typer.Typer()


@commands.command()
def demo(port: Port = DEFAULT_PORT) -> None:
    """Show two profiles of a made-up team, and serve them with a link to the console.

    It has a SQLite store of its own, in the folder `demo` of SYNC_HOME.
    """
    from sync_hermes.app.demo import QUESTION, demo_settings, load_demo, open_console
    from sync_hermes.core.sockets import listen
    from sync_hermes.surfaces.http import server
    from sync_hermes.surfaces.http.addresses import Addresses

    settings, addresses = demo_settings(Settings.from_environment()), Addresses()
    with listen(addresses.host, port) as listener:
        with output.progress_bar() as progress:
            profiles, key = load_demo(settings, progress)
        output.say("A sample team. Its people and their words are made up.\n")
        output.paragraph(f'Two of them ask "{QUESTION}" This is what their agents are given.')
        output.say()
        for read in profiles:
            show_block(read)
            show_precedents(read.precedents[:2])
            output.say()
        url = addresses.local_url(listener.getsockname()[1])
        command, link = output.command_name(), open_console(settings, url)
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
