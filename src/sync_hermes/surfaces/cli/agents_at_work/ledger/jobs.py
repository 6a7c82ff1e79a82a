"""`task run-jobs`: run the service's own due jobs without a running service."""

import json

import typer

from sync_hermes.core.errors import Forbidden
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import Json

commands = typer.Typer()


@commands.command("run-jobs")
def run_jobs(as_json: Json = False) -> None:
    """Run the service's due jobs, when no service is running."""
    from sync_hermes.app.service import Service

    settings = Settings.from_environment()
    if settings.url:
        raise Forbidden("A running service does its own jobs. Unset SYNC_URL to run them here.")
    with Service(settings) as service:
        ran = [(job.name, job.title, job.state, job.detail) for job in service.jobs.run_due()]
    if as_json:
        names = ("id", "title", "state", "detail")
        return print(json.dumps({"jobs": [dict(zip(names, job, strict=True)) for job in ran]}))
    return output.table(("Id", "Job", "State", "Result"), ran, empty="No job is due.")
