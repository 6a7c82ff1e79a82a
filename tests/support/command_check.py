"""Checks the commands that a page shows against the real command line, without running them."""

import re
import shlex
from functools import cache
from pathlib import Path

import typer
from typer._click.exceptions import BadParameter, MissingParameter, UsageError
from typer.core import TyperGroup

from sync_hermes.surfaces.cli.main import command_line
from tests.support.manual import blocks_in, lines_of, spans_in

# A code span that has flags is taken for a command of ours, unless it starts with one of these.
OTHER_PROGRAMS = {"claude", "git", "hermes", "make", "python", "systemctl", "uv"}
FLAGS_OF_OTHER_PROGRAMS = {"--build-arg", "--data", "--database-url", "--ignore-rules"}

_STARTS_COMMAND = re.compile(r"(?:^|[\s(/'])sync-hermes(?= +[a-z-]|$)(?! +-H)")
_PLACEHOLDER = re.compile(r"[A-Z]{2}|^[A-Z]$|\$|\.\.\.")


@cache
def _root():
    return typer.main.get_command(command_line())


def problems_in(text):
    """One line for each command or flag in a page's text that the command line would refuse."""
    in_blocks = (line for block in blocks_in(text, "sh") for line in lines_of(block))
    to_parse = [words for line in in_blocks for words in _commands_in(line)]
    named, lone_flags = [], set()
    for span in spans_in(text):
        if span.startswith("--"):
            lone_flags.update(re.findall(r"(?<!\S)--[a-z][\w-]*", span))
        for words in _commands_in(span) or _command_without_program(span):
            has_flags = any(word.startswith("--") for word in words)
            (to_parse if has_flags else named).append(words)

    problems, flags_of_page = [], set(FLAGS_OF_OTHER_PROGRAMS)
    for words in (*to_parse, *named):
        try:
            command, context, arguments = _resolve(words)
            for option in command.get_params(context):
                flags_of_page.update(option.opts, option.secondary_opts)
            if words in to_parse:
                _parse(command, context, arguments)
        except UsageError as error:
            problems.append(f"{' '.join(words)}: {error.format_message()}")
    unknown = sorted(lone_flags - flags_of_page)
    return problems + [f"{flag}: no command on this page has it" for flag in unknown]


def _commands_in(line):
    """The words after each `sync-hermes` in a line of shell, up to a pipe or a redirect."""
    if inner := re.fullmatch(r"sh -c '(.*)'", line):
        line = inner[1]
    commands = []
    for start in _STARTS_COMMAND.finditer(line):
        lexer = shlex.shlex(line[start.end() :], posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        words = []
        while (word := lexer.get_token()) is not None and not re.fullmatch(r"[();<>|&]+", word):
            words.append(word)
        commands.append(words)
    return commands


def _command_without_program(span):
    """Prose writes `task list --stuck` for `sync-hermes task list --stuck`."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*(?: .*)?", span):
        return []
    first, *rest = span.split()
    ours = _root().commands.get(first)
    if first in OTHER_PROGRAMS:  # `hermes` is a program, and a group of our commands too.
        is_ours = ours and rest and rest[0] in ours.commands
    else:
        is_ours = ours or " --" in span
    return [shlex.split(span)] if is_ours else []


def _resolve(words):
    command = _root()
    context = command.context_class(command, info_name="sync-hermes", **command.context_settings)
    while isinstance(command, TyperGroup) and words and not words[0].startswith("-"):
        name, command, words = command.resolve_command(context, words)
        context = command.context_class(command, info_name=name, parent=context)
    return command, context, words


def _parse(command, context, arguments):
    """As `parse_args` does, but a file need not exist and a placeholder fits any type."""
    given, extra, _ = command.make_parser(context).parse_args(list(arguments))
    if extra:
        raise UsageError(f"Unexpected arguments: {' '.join(extra)}")
    if given.get("help") or given.get("_"):  # --help and --version need nothing else.
        return
    for parameter in command.params:
        try:
            parameter.handle_parse_result(context, given, [])
        except MissingParameter:
            if not parameter.envvar:
                raise
        except BadParameter:
            is_placeholder = _PLACEHOLDER.search(str(given.get(parameter.name)))
            if not (is_placeholder or parameter.type_descriptor.annotation is Path):
                raise
