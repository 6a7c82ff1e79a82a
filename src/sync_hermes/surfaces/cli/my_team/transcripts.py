"""`transcript` and `extract`. Both read a file, and use neither a store nor the service."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Encoding, Json

if TYPE_CHECKING:
    from sync_hermes.teams.decisions.models import Transcript

commands = typer.Typer()

File = Annotated[Path, typer.Argument(help="A transcript, or - for standard input.")]
Route = Annotated[
    Literal["llm", "offline"] | None, typer.Option(help="Default: the LLM, if one is configured.")
]


@commands.command()
def transcript(file: File, encoding: Encoding = None, as_json: Json = False) -> None:
    """Show a transcript as it is read: who said what, on which line."""
    from sync_hermes.teams.decisions.transcripts import turns

    read = _read(file, encoding)
    said = [{"speaker": t.speaker, "text": t.text, "line": t.line} for t in turns(read.utterances)]
    if as_json:
        return print(json.dumps({"layout": read.layout, "turns": said}, indent=2))
    return output.say(
        "\n".join(f"{t['line']:>5}  {t['speaker'] or '?'}: {t['text']}" for t in said)
    )


@commands.command()
def extract(
    file: File, route: Route = None, encoding: Encoding = None, as_json: Json = False
) -> None:
    """Find the decisions in a transcript. Nothing is stored."""
    from sync_hermes.core.language.embedder import Embedder
    from sync_hermes.core.language.llm import Llm
    from sync_hermes.teams.decisions.extraction.routes import extract, llm_for

    settings, read = Settings.from_environment(), _read(file, encoding)
    llm = llm_for(route, Llm(settings.llm) if settings.llm else None)
    with output.progress_bar() as progress:
        embedder = Embedder(settings.model_dir)
        found, dropped = extract(read.utterances, embedder, llm, read.held_on, progress)
    if as_json:
        decisions = [
            one.decision.model_dump(mode="json") | {"lines": one.lines, "doubt": one.doubt}
            for one in found
        ]
        told = {"route": "llm" if llm else "offline", "decisions": decisions, "dropped": dropped}
        return print(json.dumps(told, indent=2))
    output.table(
        ("Lines", "Decision", "Confidence", "Quote"),
        (
            (", ".join(map(str, lines)), one.text, f"{one.confidence:.2f}", one.quote)
            for one, _, lines, _ in found
        ),
        empty="No decision was found.",
    )
    for cause, count in dropped.items():
        output.say(f"Dropped {count}: {cause}.")
    return None if llm else output.say("These come from the offline model, which is often wrong.")


def content_of(file: Path) -> bytes:
    from sync_hermes.teams.decisions.transcripts.limits import MAX_BYTES

    if file == Path("-"):
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with file.open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"{file} cannot be read ({error.strerror}). Check the path.") from None


def _read(file: Path, encoding: str | None) -> "Transcript":
    from sync_hermes.teams.decisions.transcripts import read_transcript

    name = "standard input" if file == Path("-") else str(file)
    read = read_transcript(content_of(file), name, encoding)
    for note in read.notes:
        output.remark(note)
    return read
