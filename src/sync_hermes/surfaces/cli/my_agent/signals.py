"""`signals`: score each line of a file on every signal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.lines import read_lines
from sync_hermes.surfaces.cli.options import Encoding, Json

commands = typer.Typer()

# Batches are small enough for the progress bar to move, and for any text to fit in a request.
_LINES_A_CALL = 200
_CHARACTERS_A_CALL = 1_000_000


@commands.command()
def signals(
    file: Annotated[Path, typer.Argument(help="One text a line, or - for standard input.")],
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Score each line of a file on every signal, from 0 to 1. Stores nothing.

    A blank line, or one that is not English, scores 0. Takes up to 50 MB, in 100,000 lines of
    200,000 characters. The table shows a line's three highest scores, and --json all of them.
    """
    from sync_hermes.api.profiles import MAX_TEXT_CHARACTERS, SCORE_TEXTS, ScoredTexts

    lines = read_lines(file, encoding, MAX_TEXT_CHARACTERS)
    scored = ScoredTexts(texts=[])
    with output.progress_bar() as progress, connect() as client:
        for part in _parts(lines):
            progress("Scoring lines", len(scored.texts), len(lines))
            scored.texts += client.call(SCORE_TEXTS, texts=part).texts
    if as_json:
        return output.print_json(scored)
    return output.table(
        ("Line", "Text", "Highest scores"),
        (
            (number, shorten(line), _highest(scores))
            for number, (line, scores) in enumerate(zip(lines, scored.texts, strict=True), 1)
        ),
        empty="No lines to score.",
    )


def _parts(lines: list[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for line in lines:
        part.append(line)
        if len(part) == _LINES_A_CALL or sum(map(len, part)) >= _CHARACTERS_A_CALL:
            yield part
            part = []
    if part:
        yield part


def _highest(scores: dict[str, float]) -> str:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return ", ".join(f"{name} {scores[name]:.2f}" for name in ranked[:3] if scores[name] >= 0.005)
