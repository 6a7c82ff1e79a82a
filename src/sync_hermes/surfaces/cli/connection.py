"""Connects a command to the service at SYNC_URL, or to the local store if that is unset."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sync_hermes.core.errors import Unauthenticated
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.settings import Settings

if TYPE_CHECKING:
    from sync_hermes.api.client import Client


@contextmanager
def connect(progress: Progress = silent) -> Iterator["Client"]:
    settings = Settings.from_environment()
    if settings.url is None:
        from sync_hermes.app.service import Service

        with Service(settings) as service:
            yield service.as_operator(progress)
        return
    if settings.api_key is None:
        raise Unauthenticated(
            "SYNC_URL is set, and SYNC_API_KEY is not. Set it to your key, or unset SYNC_URL to "
            "use the local store."
        )
    from sync_hermes.api.client import Client
    from sync_hermes.api.http import HttpTransport

    with closing(HttpTransport(settings.url, settings.api_key)) as transport:
        yield Client(transport)
