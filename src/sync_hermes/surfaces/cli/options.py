"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Team = Annotated[str, typer.Option("--team", help="The team's handle.")]
TeamArgument = Annotated[str, typer.Argument(metavar="TEAM", help="The team's handle.")]
Handle = Annotated[str, typer.Argument(help="The person's handle.")]
Viewer = Annotated[str | None, typer.Option("--person", help="For the operator: whose view it is.")]
Person = Annotated[
    str | None, typer.Argument(metavar="[PERSON]", help="A handle. With a key, its own person.")
]
Limit = Annotated[int, typer.Option(help="How many to show, up to 1,000.")]
Offset = Annotated[int, typer.Option(help="How many to skip.")]
SkipBad = Annotated[
    bool, typer.Option("--skip-bad", help="Name the bad rows, and take all the others.")
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 03/04/2025.")
]
Encoding = Annotated[str | None, typer.Option(help="Such as cp1252. Default: detected.")]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook.")]
HermesHome = Annotated[
    Path | None,
    typer.Option("--home", file_okay=False, help="Hermes's home. Default: its active profile's."),
]
SamePerson = Annotated[
    bool,
    typer.Option(
        "--same-person", help="Confirm that you mean the person whom another team invited."
    ),
]
Host = Annotated[str, typer.Option(help="0.0.0.0 listens on every network.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
