"""`learn`: the command that files drafts from a person's own chat history."""

from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_agent.learn_options import MOST_PASSAGES, LearnOptions, ReaderName
from sync_hermes.surfaces.cli.options import HermesHome, Json

commands = typer.Typer()


@commands.command()
def learn(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="A ChatGPT, Claude or Slack export, ~/.claude or ~/.hermes. Default: it offers "
            "what it finds.",
        ),
    ] = None,
    person: Annotated[
        str | None, typer.Option(help="Your handle. Default: the key's, or as in `setup`.")
    ] = None,
    reader: Annotated[
        ReaderName | None,
        typer.Option(
            help="Default: SYNC_LLM_MODEL or else Hermes's model, once you agree. "
            "`offline` uses no LLM, and asks nothing."
        ),
    ] = None,
    speaker: Annotated[
        list[str] | None,
        typer.Option(help="Who you are in Slack, or as PLATFORM:ID on a Hermes gateway."),
    ] = None,
    home: HermesHome = None,
    most: Annotated[
        int, typer.Option(min=1, help="How many passages a model gets in one run.")
    ] = MOST_PASSAGES,
    again: Annotated[
        bool, typer.Option("--again", help="Read what a model has read before, too.")
    ] = False,
    yes: Annotated[
        bool,
        typer.Option("--yes", "-y", help="Read what is found, and send to the model, unasked."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Find the decisions in your own chat history, and file them as drafts.

    The chats stay on this machine. A model gets only the likely passages, after you have seen how
    much that is, and the service gets only drafts. Stop it when you like: a later run takes only
    what is new.
    """
    from sync_hermes.surfaces.cli.my_agent.learn_steps import choose_histories, run_learn

    asks = output.can_ask() and not (yes or as_json or reader == "offline")
    options = LearnOptions(reader, speaker or (), home, most, again, yes, asks, as_json)
    if paths := paths or choose_histories(options):
        with connect() as client:
            run_learn(client, person, paths, options)
