"""The command's entry point. It loads only the command that is run, so that it starts quickly."""

import io
import sys
from collections import UserDict
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from sync_hermes import __version__
from sync_hermes.core.errors import SyncError, notes_of
from sync_hermes.core.process import tune_process
from sync_hermes.core.text import printable
from sync_hermes.surfaces.cli.command_list import SECTIONS, Command


class _LazyCommands(UserDict[str, Any]):
    """Imports a command's modules only when that command is looked up."""

    def __getitem__(self, name: str) -> Any:
        return _load(self.data[name])


class _RootGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _LazyCommands(
            {command.name: command for section in SECTIONS.values() for command in section}
        )

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(one.name.ljust(width), one.summary) for one in section])


@cache
def _load(command: Command) -> Any:
    parts = [resolve_name(f"{__package__}.{source}") for source in command.sources.split()]
    if len(parts) == 1:
        [group] = parts
    else:
        group = typer.Typer(name=command.name)
        for part in parts:
            group.add_typer(part)
    parent = typer.Typer(rich_markup_mode=None)
    # Typer adds an unnamed group's commands directly to the parent, each with its own help.
    parent.add_typer(group, help=command.summary, no_args_is_help=True)
    return typer.main.get_group(parent).commands[command.name]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sync-hermes {__version__}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A measured profile of how you decide, delivered to your agent.

    Commands work on the data in SYNC_HOME on this machine, with the operator's full rights. To use
    a running service instead, set SYNC_URL to its address and SYNC_API_KEY to your key.
    """


def command_line() -> typer.Typer:
    return typer.Typer(
        name="sync-hermes",
        cls=_RootGroup,
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot take every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command_line()()
    except (SyncError, OSError) as error:
        lines = [f"Error: {error}", *(f"Cause: {note}" for note in notes_of(error))]
        sys.exit(printable("\n".join(lines)))
