"""The service: one store, and one dispatcher with every handler."""

from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

from sync_hermes.access.call import Caller
from sync_hermes.access.directory import ensure_tenant
from sync_hermes.access.dispatch.dispatcher import Dispatcher, Request
from sync_hermes.access.rate_limit import count_calls
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.client import Client
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import Operation
from sync_hermes.app.jobs import lanes
from sync_hermes.app.migrations import migrate
from sync_hermes.app.personal_data.scrubbing import scrub_at_start
from sync_hermes.app.relearning import Relearning
from sync_hermes.app.wiring import fathom_of, handlers
from sync_hermes.core.clock import Clock, system_clock
from sync_hermes.core.database import Database
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.settings import Settings
from sync_hermes.teams.a2a_tasks.push.signing import Signer
from sync_hermes.work.ledger.runner import JobRunner


class Service:
    """Opening the service creates or migrates the store, and brings derived data up to date."""

    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.database = Database(settings)
        self._clock = clock
        migrate(self.database, settings.home if settings.backup_first else None)
        scrub_at_start(self.database, settings)
        embedder = Embedder(settings.model_dir)
        self._relearning = Relearning(self.database, settings.home, embedder, clock)
        self._relearning.start()
        self.dispatcher = Dispatcher(
            self.database, handlers(settings, embedder), settings.rate_limit, clock
        )
        self.jobs = JobRunner(
            self.database, clock, lanes(self._as_itself, self.database, settings, clock())
        )
        self.signer = Signer(Cipher(settings))

    def as_operator(self, progress: Progress = silent) -> Client:
        """Returns a client for the operator, who is anyone that can open the store.

        It is audited.
        """
        with self.database.connect() as db:
            tenant_id = ensure_tenant(db, self.settings.tenant, self._clock())
            db.commit()
        operator = Caller(CallerKind.OPERATOR, tenant_id, "cli")
        return Client(InProcess(self.dispatcher, operator, progress))

    def has_fathom_hook(self, hook: str) -> bool:
        with self.database.connect() as db:
            return fathom_of(self.settings).has_hook(db, hook)

    def fathom_sender(
        self, hook: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[Caller, str] | None:
        """Returns the caller and team of a webhook delivery, or None if it is badly signed."""
        with self.database.connect() as db:
            sender = fathom_of(self.settings).sender_of(db, hook, headers, body, self._clock())
        return (
            (Caller(CallerKind.SERVICE, sender.tenant_id, "webhook"), sender.team)
            if sender
            else None
        )

    def _as_itself(self, tenant_id: int) -> Client:
        return Client(InProcess(self.dispatcher, Caller(CallerKind.SERVICE, tenant_id, "job")))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._relearning.stop()
        self.database.close()


class InProcess:
    """A transport that calls the dispatcher directly, for a caller who is already authenticated."""

    def __init__(self, dispatcher: Dispatcher, caller: Caller, progress: Progress = silent) -> None:
        self._dispatcher = dispatcher
        self._caller = caller
        self._progress = progress

    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        return self._dispatcher.run(self._caller, Request(operation, arguments, self._progress))


def check_writable(database: Database) -> None:
    """Raises unless the store can be written, which even a read needs for its audit row.

    It makes a real commit, since a SELECT also succeeds on a full disk or a standby.
    """
    with database.connect() as db:
        count_calls(db, ["readiness"], system_clock())
        db.commit()
