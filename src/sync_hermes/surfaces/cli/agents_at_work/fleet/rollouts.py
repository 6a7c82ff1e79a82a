"""`fleet manifest` and `fleet rollout`: pin what agents run, and roll it out to them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.fleet.shared import report, show_rollout
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Team

if TYPE_CHECKING:
    from sync_hermes.api.fleet.rollouts import RuntimeManifests

manifest_group = typer.Typer(name="manifest", help="Pin what the agents run.")
rollout_group = typer.Typer(name="rollout", help="Send a manifest to one agent first, then to all.")

Hash = Annotated[str, typer.Argument(metavar="MANIFEST", help="Its hash, or the first 8 or more.")]


@manifest_group.command()
def create(
    team: Team,
    hermes_version: Annotated[str, typer.Option(help="Such as 0.19.0.")],
    model: Annotated[str | None, typer.Option(help="For agents that name none.")] = None,
    skills: Annotated[
        list[Path] | None, typer.Option("--skill", help="A skill's folder. Repeat it for several.")
    ] = None,
    rules: Annotated[Path | None, typer.Option(exists=True, help="A rules.yaml.")] = None,
    as_json: Json = False,
) -> None:
    """Pin Hermes's version, a model, skills and rules under one hash."""
    from sync_hermes.api.fleet.rollouts import CREATE_MANIFEST
    from sync_hermes.hosts.skill_folder import read_skill
    from sync_hermes.standalone.shared.skills.files import to_wire

    pinned = {}
    for folder in (one.expanduser().resolve() for one in skills or ()):
        files, remarks = read_skill(folder)
        if folder.name in pinned:
            raise Invalid(f"Two skills are named {folder.name}.")
        pinned[folder.name] = to_wire(files)
        for remark in remarks:
            output.remark(remark)
    text = rules and read_text(rules, megabytes=1).replace("\r\n", "\n")
    pins = {"hermes_version": hermes_version, "model": model, "skills": pinned, "rules": text}
    report(CREATE_MANIFEST, as_json, team=team, **pins)


@manifest_group.command("list")
def list_manifests(
    team: Team, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List the manifests, newest first."""
    from sync_hermes.api.fleet.rollouts import LIST_MANIFESTS

    def show(found: "RuntimeManifests") -> None:
        passed = {True: "passed", False: "failed", None: ""}
        rows = (
            (
                m.sha256[:12],
                m.created_at,
                m.pins.hermes_version,
                m.pins.model,
                ", ".join(m.pins.skills),
                passed[m.passed],
            )
            for m in found.manifests
        )
        headers = ("Manifest", "Created", "Hermes", "Model", "Skills", "Evaluation")
        output.table(headers, rows, empty="There is none. See `fleet manifest create`.")
        output.more(len(found.manifests), offset, found.total)

    report(LIST_MANIFESTS, as_json, show, team=team, limit=limit, offset=offset)


@manifest_group.command()
def evaluate(
    manifest: Hash,
    team: Team,
    passed: Annotated[bool, typer.Option("--passed/--failed")],
    uri: Annotated[str, typer.Option(help="Where the result is.")],
    as_json: Json = False,
) -> None:
    """Record how that exact manifest did in your evaluation."""
    from sync_hermes.api.fleet.rollouts import EVALUATE_MANIFEST

    report(EVALUATE_MANIFEST, as_json, team=team, sha256=manifest, passed=passed, uri=uri)


@rollout_group.command()
def start(
    manifest: Hash,
    team: Team,
    canary: Annotated[str, typer.Option(help="The agent that gets it first.")],
    needs_evaluation: Annotated[
        bool, typer.Option("--needs-evaluation", help="Promote it only once it has passed one.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Send a manifest to one agent. If that fails, it is rolled back by itself."""
    from sync_hermes.api.fleet.rollouts import START_ROLLOUT

    terms = {"sha256": manifest, "canary": canary, "needs_evaluation": needs_evaluation}
    report(START_ROLLOUT, as_json, show_rollout, team=team, **terms)


@rollout_group.command()
def promote(team: Team, as_json: Json = False) -> None:
    """Send the manifest to all agents, if the canary is healthy on it."""
    from sync_hermes.api.fleet.rollouts import PROMOTE_ROLLOUT

    report(PROMOTE_ROLLOUT, as_json, show_rollout, team=team)


@rollout_group.command("resume", help="Resume a paused rollout.")
@rollout_group.command("pause", help="Pause a rollout, so that no further agent switches.")
def pause(context: typer.Context, team: Team, as_json: Json = False) -> None:
    from sync_hermes.api.fleet.rollouts import PAUSE_ROLLOUT

    report(PAUSE_ROLLOUT, as_json, show_rollout, team=team, paused=context.info_name == "pause")


@rollout_group.command()
def rollback(team: Team, as_json: Json = False) -> None:
    """Undo the latest rollout.

    Every agent goes back to the manifest from before it.
    """
    from sync_hermes.api.fleet.rollouts import ROLL_BACK_ROLLOUT

    report(ROLL_BACK_ROLLOUT, as_json, show_rollout, team=team)
