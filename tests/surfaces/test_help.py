"""`--help`, and the list from which it loads each command."""

import inspect
import pkgutil
import re
from importlib import import_module

import typer
from typer.testing import CliRunner

from sync_hermes.surfaces import cli
from sync_hermes.surfaces.cli.main import command_line


def run(*words, **options):
    return CliRunner().invoke(command_line(), words, terminal_width=78, **options)


def sections_of_help():
    listing = run("--help").stdout.partition("Show this message and exit.")[2]
    sections = (section.splitlines() for section in listing.strip().split("\n\n"))
    return {title.removesuffix(":"): lines for title, *lines in sections}


def walk(command, *words):
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, *words, name)


def test_help_has_the_manuals_sections_and_begins_with_five_commands():
    sections = sections_of_help()

    assert list(sections) == [
        "Start here",
        "My own agent",
        "My team",
        "Agents at work",
        "Running the service",
    ]
    first = [line.split()[0] for line in sections["Start here"]]
    assert first == ["setup", "demo", "learn", "import", "profile"]


def test_every_command_that_is_defined_is_under_one_section():
    modules = pkgutil.walk_packages(cli.__path__, f"{cli.__name__}.")
    defined = {
        command.callback
        for module in modules
        for value in vars(import_module(module.name)).values()
        if isinstance(value, typer.Typer)
        for command in value.registered_commands
    }
    root = typer.main.get_command(command_line())
    listed = [line.split()[0] for lines in sections_of_help().values() for line in lines]

    reached = {
        inspect.unwrap(command.callback)
        for name in listed
        for _, command in walk(root.commands[name])
        if not hasattr(command, "commands")
    }

    assert reached == defined
    assert len(listed) == len(set(listed))


def test_every_command_is_listed_with_a_whole_sentence_on_one_line():
    lines = [line for section in sections_of_help().values() for line in section]
    for words, command in walk(typer.main.get_command(command_line())):
        if words and hasattr(command, "commands"):
            lines += run(*words, "--help").stdout.split("Commands:\n")[1].splitlines()

    assert [line for line in lines if not re.fullmatch(r"  [a-z-]+ +[A-Z].*[^.]\.", line)] == []


def test_a_mistyped_command_gets_a_suggestion():
    done = run("docter")

    assert (done.exit_code, "Did you mean 'doctor'?" in done.stderr) == (2, True)


def test_the_shell_completes_commands_and_subcommands():
    def completions(typed):
        words = f"sync-hermes {typed}"
        env = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return run(env=env | {"_SYNC_HERMES_COMPLETE": "complete_bash"}).stdout.split()

    assert completions("doc") == ["doctor"]
    assert completions("key rev") == ["revoke"]
