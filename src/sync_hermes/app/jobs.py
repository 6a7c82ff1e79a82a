"""What each of the service's jobs does. It goes through the door, and is audited like any call."""

from collections.abc import Callable

from sync_hermes.api.client import Client
from sync_hermes.api.sources import LIST_SOURCES, PULL_SOURCE
from sync_hermes.core.errors import NotFound
from sync_hermes.ledger.runner import Job


def known_jobs(client_in: Callable[[int], Client]) -> dict[str, Job]:
    def pull_source(tenant_id: int, source_id: int) -> str:
        client = client_in(tenant_id)
        for source in client.call(LIST_SOURCES).sources:
            if source.id == source_id:
                # Nobody is there to mend a row, so one bad row must not hold up all the others.
                got = client.call(PULL_SOURCE, name=source.name, skip_bad=True)
                return f"{got.added} new, {got.updated} updated, {len(got.skipped)} skipped."
        raise NotFound("The source was removed.")

    return {PULL_SOURCE.name: pull_source}
