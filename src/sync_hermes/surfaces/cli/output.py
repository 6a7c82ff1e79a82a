"""Prints output. Stored text is never interpreted as markup or as terminal escape codes."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from sync_hermes.core.progress import Progress
from sync_hermes.core.text import one_line, printable

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console


def print_json(reply: "BaseModel") -> None:
    print_value(reply.model_dump(mode="json"))


def print_value(value: object) -> None:
    print(json.dumps(value, indent=2))


def facts(named: Mapping[str, object], indent: str = "") -> None:
    """Prints one value per line, so that no value can be mistaken for another field."""
    for name, value in named.items():
        label = f"{indent}{name.replace('_', ' ')}:"
        if isinstance(value, Mapping):
            say(label)
            facts(value, f"{indent}  ")
        elif isinstance(value, list) and value:
            say("\n".join([label, *(f"{indent}  - {_cell(item)}" for item in value)]))
        elif isinstance(value, bool):
            say(f"{label} {'yes' if value else 'no'}")
        else:
            say(f"{label} {'none' if value in (None, '', []) else _cell(value)}")


def say(text: str = "", style: str | None = None) -> None:
    """Lines are left for the terminal to wrap, so that a command or a key can be copied."""
    _console().print(printable(text), style=style, soft_wrap=True)


def paragraph(text: str) -> None:
    console = _console()
    console.print(printable(text), width=min(console.width, 100))


def diff(text: str) -> None:
    styles = {"+": "green", "-": "red", "@": "cyan"}
    console = _console()
    for line in printable(text).splitlines():
        console.print(line, style=styles.get(line[:1]), soft_wrap=True)


def remark(text: str) -> None:
    """Prints to standard error, so that standard output holds only JSON under --json."""
    print(printable(text), file=sys.stderr)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(header, overflow="fold") for header in headers)
    drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        drawn.add_row(*map(_cell, row))
    _console().print(drawn if drawn.row_count else empty)


def more(shown: int, offset: int, total: int) -> None:
    if offset + shown < total:
        say(f"{offset + 1} to {offset + shown} of {total:,}. For more: --offset {offset + shown}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shows a progress bar on a terminal. Elsewhere, prints one line for each long stage."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, SpinnerColumn
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn())
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Starting", total=None)
        logged = set()

        def report(stage: str, done: int, total: int | None) -> None:
            bars.update(task, description=stage, completed=done, total=total or done + 1)
            if not console.is_terminal and stage not in logged and (total or done) >= 1_000:
                logged.add(stage)
                remark(f"{stage}...")

        yield report


def can_ask() -> bool:
    """Whether a person at a terminal would see a prompt, and could answer it."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def command_name() -> str:
    """Returns how to start this program from a shell, for commands that are printed."""
    if shutil.which("sync-hermes"):
        return "sync-hermes"
    as_module = sys.argv[0].endswith(".py")
    return shlex.join([sys.executable, "-m", "sync_hermes"] if as_module else sys.argv[:1])


def _console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() else 200
    return Console(markup=False, emoji=False, highlight=False, width=width)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else one_line(str(value))
