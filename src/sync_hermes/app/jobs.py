"""The service's background jobs. They call operations through the dispatcher, which audits them."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from sqlalchemy import select

from sync_hermes.access.tables import teams
from sync_hermes.api.captures import ADVANCE_CAPTURE, CAPTURE_DECISION, SET_RETENTION
from sync_hermes.api.client import Client
from sync_hermes.api.evaluation import REPLAY_CHOICES
from sync_hermes.api.fleet.costs import PRUNE
from sync_hermes.api.fleet.work import WATCH_FLEET
from sync_hermes.api.forecasts import FIT_FORECASTS
from sync_hermes.api.push import DELIVER_PUSH
from sync_hermes.api.snapshot import IMPORT_SPACE, LIST_SPACES, import_in_steps
from sync_hermes.api.sources import LIST_SOURCES, PULL_SOURCE
from sync_hermes.app.personal_data import scrubbing
from sync_hermes.core.database import Database
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid, NotFound, Outage, Unavailable
from sync_hermes.core.settings import Settings
from sync_hermes.teams.a2a_tasks.maintenance import run_maintenance
from sync_hermes.teams.a2a_tasks.store import Store
from sync_hermes.teams.decisions import retention
from sync_hermes.work.fleet.rescue import queue_watches
from sync_hermes.work.ledger.jobs import enqueue_due
from sync_hermes.work.ledger.runner import Job, Lane

_SHORT_LEASE_SECONDS = 30  # Someone may be waiting for another replica to take the job over.


def lanes(
    client_in: Callable[[int], Client], database: Database, settings: Settings, started: datetime
) -> list[Lane]:
    def by_id(work: Callable[[Client, int], str]) -> Job:
        return lambda tenant_id, subject_id: work(client_in(tenant_id), subject_id)

    def of_team(work: Callable[[Client, str], str]) -> Job:
        return by_id(lambda client, team_id: work(client, _handle_of(database, team_id)))

    upkeep: dict[str, Job] = {
        PULL_SOURCE.name: by_id(_pull_source),
        IMPORT_SPACE.name: by_id(_import_space),
        FIT_FORECASTS.name: of_team(_fit_forecasts),
        REPLAY_CHOICES.name: of_team(_replay_choices),
        retention.JOB: of_team(_expire_transcripts),
        PRUNE.name: of_team(_prune),
        scrubbing.JOB: partial(scrubbing.scrub_as_a_job, database, settings),
    }
    return [
        Lane(upkeep, queue=enqueue_due),
        Lane(
            {WATCH_FLEET.name: of_team(_watch_fleet)},
            _SHORT_LEASE_SECONDS,
            partial(queue_watches, started),
        ),
        Lane({CAPTURE_DECISION.name: by_id(_capture_decision)}, _SHORT_LEASE_SECONDS),
        Lane(
            {DELIVER_PUSH.name: by_id(_deliver_push)},
            _SHORT_LEASE_SECONDS,
            partial(run_maintenance, Store(Cipher(settings))),
            threads=3,
        ),
    ]


def _pull_source(client: Client, source_id: int) -> str:
    for source in client.call(LIST_SOURCES).sources:
        if source.id == source_id:
            # Nobody is there to fix a bad row, so it must not block the other rows.
            got = client.call(PULL_SOURCE, name=source.name, skip_bad=True)
            return f"{got.added} new, {got.updated} updated, {len(got.skipped)} skipped."
    raise NotFound("The source was removed.")


def _import_space(client: Client, space_id: int) -> str:
    for one in client.call(LIST_SPACES).spaces:
        if one.id == space_id:
            *_, got = import_in_steps(client, space=one.space, team=one.team)
            return f"{got.added} new, {got.updated} updated, {sum(got.skipped.values())} skipped."
    raise NotFound("The space's team was removed.")


def _fit_forecasts(client: Client, team: str) -> str:
    return f"Fitted on {client.call(FIT_FORECASTS, team=team).choices} choices."


def _replay_choices(client: Client, team: str) -> str:
    step = client.call(REPLAY_CHOICES, team=team)
    return f"{step.replayed} replayed, {max(step.pending.values())} to go."


def _capture_decision(client: Client, capture_id: int) -> str:
    """Runs a capture to its end. Each step is committed, so it resumes after a crash."""
    while True:
        capture = client.call(ADVANCE_CAPTURE, id=capture_id)
        if capture.state == "completed":
            return f"{capture.confirmed} confirmed, {capture.candidates} to review."
        if capture.error:
            passing = Outage if capture.outage else Unavailable
            raise (Invalid if capture.state == "failed" else passing)(capture.error)


def _deliver_push(client: Client, number: int) -> str:
    status = client.call(DELIVER_PUSH, number=number).status
    return f"The webhook answered {status}." if status else "Nothing was left to send."


def _expire_transcripts(client: Client, team: str) -> str:
    return f"{client.call(SET_RETENTION, team=team).deleted} deleted."


def _prune(client: Client, team: str) -> str:
    return f"{sum(client.call(PRUNE, team=team).deleted.values())} deleted."


def _watch_fleet(client: Client, team: str) -> str:
    return f"{client.call(WATCH_FLEET, team=team).silent} fell silent."


def _handle_of(database: Database, team_id: int) -> str:
    with database.connect() as db:
        return str(db.execute(select(teams.c.handle).filter_by(id=team_id)).scalar_one())
