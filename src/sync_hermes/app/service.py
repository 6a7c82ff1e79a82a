"""The service: one store, and every handler behind one door."""

from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

from sync_hermes.access.call import Caller
from sync_hermes.access.directory import ensure_tenant
from sync_hermes.api.client import Client
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import Operation
from sync_hermes.api.rules import CallerKind
from sync_hermes.app.jobs import lanes
from sync_hermes.app.migrations import migrate
from sync_hermes.app.relearning import Relearning
from sync_hermes.app.wiring import fathom_of, handlers
from sync_hermes.core.clock import Clock, system_clock
from sync_hermes.core.database import Database
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.settings import Settings
from sync_hermes.door.door import Door, Request
from sync_hermes.inquiries.push.signing import Signer
from sync_hermes.language.embedder import Embedder
from sync_hermes.ledger.runner import JobRunner


class Service:
    """Opening it creates and migrates the store, and brings what was learned up to date."""

    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.database = Database(settings)
        self._clock = clock
        migrate(self.database, settings.home / "backups" if settings.backup_first else None)
        embedder = Embedder(settings.model_dir)
        self._relearning = Relearning(self.database, settings.home, embedder, clock)
        self._relearning.start()
        self.door = Door(self.database, handlers(settings, embedder), settings.rate_limit, clock)
        cipher = Cipher(settings)
        self.jobs = JobRunner(
            self.database, clock, lanes(self._as_itself, self.database, cipher, clock())
        )
        self.signer = Signer(cipher)

    def as_operator(self, progress: Progress = silent) -> Client:
        """Whoever can open the store is its operator. They too go through the door."""
        with self.database.connect() as db:
            tenant_id = ensure_tenant(db, self.settings.tenant, self._clock())
            db.commit()
        operator = Caller(CallerKind.OPERATOR, tenant_id, "cli")
        return Client(InProcess(self.door, operator, progress))

    def fathom_sender(
        self, hook: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[Caller, str] | None:
        """For a delivery whose signature holds: the caller that it stands for, and its team."""
        with self.database.connect() as db:
            sender = fathom_of(self.settings).sender_of(db, hook, headers, body, self._clock())
        return (
            (Caller(CallerKind.SERVICE, sender.tenant_id, "webhook"), sender.team)
            if sender
            else None
        )

    def _as_itself(self, tenant_id: int) -> Client:
        return Client(InProcess(self.door, Caller(CallerKind.SERVICE, tenant_id, "job")))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._relearning.stop()
        self.database.close()


class InProcess:
    """The transport for a caller who is already known."""

    def __init__(self, door: Door, caller: Caller, progress: Progress = silent) -> None:
        self._door = door
        self._caller = caller
        self._progress = progress

    def send(self, operation: Operation[Any, Any], arguments: Input) -> bytes:
        return self._door.run(self._caller, Request(operation, arguments, self._progress))
