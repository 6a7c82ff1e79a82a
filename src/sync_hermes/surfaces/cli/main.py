"""The command's entry point. Commands import what is heavy when they run, so help is quick."""

import io
import sys
from typing import Annotated

import typer

from sync_hermes import __version__
from sync_hermes.core.errors import SyncError, notes_of
from sync_hermes.core.process import tune_process
from sync_hermes.core.text import printable
from sync_hermes.surfaces.cli import (
    audit,
    backups,
    choices,
    contexts,
    corrections,
    daos,
    decisions,
    delegation,
    doctor,
    drafts,
    evaluation,
    fathom,
    fleet,
    forecasts,
    hosts,
    importing,
    interview,
    invites,
    keys,
    meetings,
    merging,
    orchestrator,
    personal,
    profiles,
    prove,
    questions,
    rules,
    rules_context,
    rules_starters,
    serving,
    setup,
    sign_ins,
    signals,
    skill_proposals,
    skills,
    sources,
    team_views,
    teams,
    transcripts,
    trust,
    visibility,
)
from sync_hermes.surfaces.cli.ledger import tasks, workflows, working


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

    With SYNC_URL and SYNC_API_KEY set, a command calls that service as the key's person.
    Without, it opens the store in SYNC_HOME as the operator. New here? Try `sync-hermes setup`.
    """


def command_line() -> typer.Typer:
    root = typer.Typer(
        name="sync-hermes",
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for commands in (
        setup.commands,
        invites.commands,
        serving.commands,
        sign_ins.commands,
        interview.commands,
        importing.commands,
        profiles.commands,
        forecasts.commands,
        evaluation.commands,
        signals.commands,
        meetings.commands,
        transcripts.commands,
        personal.commands,
        backups.commands,
        doctor.commands,
        prove.commands,
    ):
        root.add_typer(commands)
    team_group = typer.Typer(name="team", help="Teams: their members, and how they decide.")
    for commands in (
        team_views.commands,
        questions.team_commands,
        teams.commands,
        invites.team_commands,
        visibility.commands,
    ):
        team_group.add_typer(commands)
    skill_group = typer.Typer(name="skill", help="Version, lock and roll back an agent's skills.")
    for commands in (skills.commands, skill_proposals.commands):
        skill_group.add_typer(commands)
    rules_group = typer.Typer(name="rules", help="Operating rules for a Hermes home.")
    for commands in (rules.commands, rules_context.commands, rules_starters.commands):
        rules_group.add_typer(commands)
    person_group = typer.Typer(name="person", help="Merge two handles, or readmit an erased one.")
    for commands in (merging.commands, personal.person_commands):
        person_group.add_typer(commands)
    for group in (
        choices.group,
        drafts.group,
        corrections.group,
        contexts.group,
        sources.group,
        daos.group,
        profiles.feedback_group,
        skill_group,
        rules_group,
        tasks.group,
        workflows.group,
        working.worker_group,
        fleet.group,
        fleet.secret_group,
        delegation.group,
        team_group,
        questions.group,
        person_group,
        trust.group,
        decisions.group,
        meetings.group,
        fathom.group,
        orchestrator.group,
        keys.group,
        audit.group,
        hosts.hermes_group,
        hosts.claude_code_group,
    ):
        root.add_typer(group, no_args_is_help=True)
    return root


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot take every character.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command_line()()
    except (SyncError, OSError) as error:
        lines = [f"Error: {error}", *(f"Cause: {note}" for note in notes_of(error))]
        sys.exit(printable("\n".join(lines)))
