"""`context`: store what a person's agent knows of them, for evaluation to compare against."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.lines import read_lines
from sync_hermes.surfaces.cli.options import Encoding, HermesHome, Json, Person

group = typer.Typer(name="context")

_MOST_CHARACTERS = 20_000


@group.command("set")
def set_context(
    person: Person = None,
    text: Annotated[str | None, typer.Option(help="The context itself.")] = None,
    file: Annotated[Path | None, typer.Option(help="A text file, or - for standard input.")] = None,
    encoding: Encoding = None,
    from_hermes: Annotated[
        bool, typer.Option("--from-hermes", help="USER.md and MEMORY.md, shown to you first.")
    ] = False,
    home: HermesHome = None,
    yes: Annotated[bool, typer.Option("--yes", help="Send it without asking.")] = False,
    past: Annotated[
        bool, typer.Option("--past", help="Use it for recorded choices too, in place of any other.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Store what your agent knows about you.

    It applies to the choices that are recorded from then on. It is what conditions A and C of
    `eval` and `lift` predict from. It is stored encrypted, used for nothing else, shown to no agent
    or teammate, and gone after `context delete`.
    """
    from sync_hermes.api.evaluation import GET_CONTEXT, SET_CONTEXT

    if sum((text is not None, file is not None, from_hermes)) != 1:
        raise typer.BadParameter("Give one of --text, --file and --from-hermes.")
    if text is None:
        paths = [file] if file else _memory_files(home)
        files = ("\n".join(read_lines(path, encoding, _MOST_CHARACTERS)) for path in paths)
        text = "\n\n".join(files).strip()
    if not 0 < len(text.strip()) <= _MOST_CHARACTERS:
        raise Invalid(
            f"The context has {len(text.strip()):,} characters. Give 1 to {_MOST_CHARACTERS:,}."
        )
    with connect() as client:
        if from_hermes:
            _confirm(text, client.call(GET_CONTEXT, person=person).sent_to, yes)
        held = client.call(SET_CONTEXT, person=person, text=text, past=past)
    if as_json:
        return output.print_json(held)
    covered = "all of their choices" if past else "choices recorded from now on (--past for all)"
    output.say(f"Stored {held.person}'s context, for {covered}.")
    return output.say(f"The LLM {held.sent_to} reads it.") if held.sent_to else None


def _memory_files(home: Path | None) -> list[Path]:
    from sync_hermes.hosts.hermes.home import Home

    files = Home.at(home).memory_files
    if found := [path for path in files if path.is_file()]:
        return found
    raise Invalid(
        f"{files[0].parent} holds no USER.md or MEMORY.md. Name Hermes's home with --home."
    )


def _confirm(text: str, llm: str | None, yes: bool) -> None:
    readers = f"the service, and from there to the LLM {llm}" if llm else "the service"
    output.remark(f"This is what goes to {readers}:\n\n{text}\n")
    if not (yes or (sys.stdin.isatty() and typer.confirm("Send it?", err=True))):
        raise Invalid("Nothing was sent. To send it as shown, run this again with --yes.")


@group.command()
def show(person: Person = None, as_json: Json = False) -> None:
    """Show the context that is stored, newest version first."""
    from sync_hermes.api.evaluation import GET_CONTEXT

    with connect() as client:
        held = client.call(GET_CONTEXT, person=person)
    if as_json:
        return output.print_json(held)
    for context in held.contexts:
        output.say(f"Set {context.set_at:%Y-%m-%d %H:%M} UTC", "bold")
        output.say(f"{context.text}\n")
    return None if held.contexts else output.say("No context. Hand one in with `context set`.")


@group.command()
def delete(person: Person = None, as_json: Json = False) -> None:
    """Delete every version of the context.

    The snapshots that held one are deleted too.
    """
    from sync_hermes.api.evaluation import DELETE_CONTEXT

    with connect() as client:
        gone = client.call(DELETE_CONTEXT, person=person)
    if as_json:
        return output.print_json(gone)
    return output.say(
        f"Deleted {count_of(gone.contexts, 'context')} and {count_of(gone.snapshots, 'snapshot')}."
    )
