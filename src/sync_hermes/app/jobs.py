"""What each of the service's jobs does. It goes through the door, and is audited like any call."""

from collections.abc import Callable

from sqlalchemy import select

from sync_hermes.access.tables import teams
from sync_hermes.api.client import Client
from sync_hermes.api.forecasts import FIT_FORECASTS
from sync_hermes.api.shadow import REPLAY_CHOICES
from sync_hermes.api.sources import LIST_SOURCES, PULL_SOURCE
from sync_hermes.core.database import Database
from sync_hermes.core.errors import NotFound
from sync_hermes.ledger.runner import Job


def known_jobs(client_in: Callable[[int], Client], database: Database) -> dict[str, Job]:
    def pull_source(tenant_id: int, source_id: int) -> str:
        client = client_in(tenant_id)
        for source in client.call(LIST_SOURCES).sources:
            if source.id == source_id:
                # Nobody is there to mend a row, so one bad row must not hold up all the others.
                got = client.call(PULL_SOURCE, name=source.name, skip_bad=True)
                return f"{got.added} new, {got.updated} updated, {len(got.skipped)} skipped."
        raise NotFound("The source was removed.")

    def handle_of(team_id: int) -> str:
        with database.connect() as db:
            return str(db.execute(select(teams.c.handle).filter_by(id=team_id)).scalar_one())

    def fit_forecasts(tenant_id: int, team_id: int) -> str:
        fitted = client_in(tenant_id).call(FIT_FORECASTS, team=handle_of(team_id))
        return f"Fitted on {fitted.choices} choices."

    def replay_choices(tenant_id: int, team_id: int) -> str:
        step = client_in(tenant_id).call(REPLAY_CHOICES, team=handle_of(team_id))
        return f"{step.replayed} replayed, {max(step.pending.values())} to go."

    return {
        PULL_SOURCE.name: pull_source,
        FIT_FORECASTS.name: fit_forecasts,
        REPLAY_CHOICES.name: replay_choices,
    }
