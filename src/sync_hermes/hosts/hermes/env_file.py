"""Reads and edits the variables in a home's `.env`, with the library that Hermes uses."""

from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from sync_hermes.standalone.shared.env_file import read_env_text


def read_variables(path: Path) -> dict[str, str]:
    values = dotenv_values(stream=StringIO(read_env_text(path)))
    return {name: value for name, value in values.items() if value is not None}


def with_variable(env: str, name: str, value: str | None) -> str:
    """Returns the text of a `.env` file with the variable set, or removed if `value` is None.

    Every other line stays as it is. The value must be one that needs no quotes.
    """
    line_end = "\r\n" if "\r\n" in env else "\n"
    line = f"{name}={value}{line_end}" if value else ""
    text = ""
    for statement in parse_stream(StringIO(env)):
        written = statement.original.string
        if statement.key == name:
            blank_lines_above = written.removesuffix(written.lstrip()).rstrip(" \t")
            written, line = blank_lines_above + line, ""
        text += written
    return text + (line_end if line and text and not text.endswith("\n") else "") + line
