"""`setup`: collects the user's answers, checks them, and only then changes anything."""

from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.surfaces.cli.my_agent.consent import Evaluate, Reflect
from sync_hermes.surfaces.cli.options import HermesHome, Json, SkipBad
from sync_hermes.surfaces.cli.running import service
from sync_hermes.surfaces.cli.start.setup.flags import AgentKind, Flags, ServiceMode

commands = typer.Typer()


@commands.command()
def setup(
    person: Annotated[str | None, typer.Option(help="Your handle. Default: as last time.")] = None,
    team: Annotated[
        str | None, typer.Option(help="A team that you will own. Default: one named after you.")
    ] = None,
    interview: Annotated[
        bool | None, typer.Option(help="Answer made-up dilemmas, for a first profile.")
    ] = None,
    questions: Annotated[
        int | None, typer.Option(min=1, max=1_000, help="How many the interview asks.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--import", help="Choices of yours, as `import` reads them.")
    ] = None,
    skip_bad: SkipBad = False,
    agent: Annotated[AgentKind | None, typer.Option(help="Default: the one that is found.")] = None,
    home: HermesHome = None,
    project: Annotated[
        Path | None, typer.Option(file_okay=False, help="The folder that you run `claude` in.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Take over an agent that is set up for another.")
    ] = False,
    service_mode: Annotated[
        ServiceMode | None,
        typer.Option("--service", help="Run it at each login, until a reboot, or not at all."),
    ] = None,
    port: service.Port = None,
    reflect: Reflect = None,
    evaluate: Evaluate = None,
    human_key: Annotated[
        bool, typer.Option("--human-key", help="Also show a new key for your own hands, once.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take the defaults, unasked.")] = False,
    as_json: Json = False,
) -> None:
    """Create your profile, and connect your agent to it.

    It creates you and your agent's key, offers your chats, the interview or an import, sets up
    Hermes or Claude Code, starts the service, and checks it all. Safe to run again. It asks only at
    a terminal, and only for what no flag has said.
    """
    from sync_hermes.surfaces.cli.start.setup.steps import set_up

    flags = Flags(
        person=person,
        team=team,
        interview=True if questions and interview is None else interview,
        questions=questions,
        file=file,
        skip_bad=skip_bad,
        agent=agent,
        home=home,
        project=project,
        replace=replace,
        service_mode=service_mode,
        port=port,
        reflect=reflect,
        evaluate=evaluate,
        human_key=human_key,
    )
    set_up(flags, may_ask=not (yes or as_json), as_json=as_json)
