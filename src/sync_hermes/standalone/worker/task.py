"""One submitted contract, as a folder. Its whole state is in its files."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.files import read_text
from sync_hermes.standalone.contracts.contract import MOST_MEGABYTES, TASK_ID, Contract
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.worker.places import Places, try_lock


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Task:
    places: Places
    folder: Path

    @classmethod
    def at(cls, places: Places, task_id: Any) -> Self:
        TASK_ID(task_id, "The task id")
        return cls(places, places.folder("tasks") / task_id)

    @classmethod
    def find(cls, places: Places, task_id: Any) -> Self:
        if not (task := cls.at(places, task_id)).folder.exists():
            if admitted_at := read_text(task.closed):
                raise Conflict(
                    f"{places.policy.name} took {task_id} on {admitted_at}, so it may have run. "
                    "Its folder there has since been deleted."
                )
            raise NotFound(f"{places.policy.name} has no task {task_id}.")
        return task

    @cached_property
    def contract(self) -> Contract:
        return Contract.read(read_text(self.folder / "contract.json", MOST_MEGABYTES))

    @cached_property
    def admitted(self) -> dict[str, Any]:
        """The time of admission, the receipt, and the mark of the task's processes."""
        return dict(json.loads((self.folder / "admitted.json").read_bytes()))

    @property
    def alive(self) -> Path:
        """Locked by its supervisor. A lock, unlike a process id, cannot outlive its holder."""
        return self.folder / "alive"

    @property
    def started(self) -> Path:
        return self.folder / "started"

    @property
    def cancel(self) -> Path:
        return self.folder / "cancel"

    @property
    def closed(self) -> Path:
        """A marker that outlives the folder, so an id that ran or was canceled is never admitted.

        It holds the time of admission, and is empty if the task was never admitted.
        """
        return self.places.folder("receipts") / self.folder.name

    @property
    def envelope(self) -> Path:
        return self.folder / "envelope.json"

    @property
    def work(self) -> Path:
        return self.folder / "work"

    def is_supervised(self) -> bool:
        if (descriptor := try_lock(self.alive, shared=True)) is not None:
            os.close(descriptor)
        return descriptor is None

    def status(self) -> Status:
        if self.envelope.exists():
            return Status(json.loads(self.envelope.read_bytes())["status"])
        return Status.RUNNING if self.started.exists() else Status.QUEUED

    def log(self, **entry: object) -> None:
        """Appends and syncs an entry before the call runs, so the record survives a kill."""
        with (self.folder / "log.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps({"at": now(), **entry}) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def logged(self) -> list[dict[str, Any]]:
        entries = []
        with suppress(FileNotFoundError), (self.folder / "log.jsonl").open("rb") as file:
            for line in file:
                with suppress(ValueError):  # A line that was cut short by a kill.
                    entries.append(json.loads(line))
        return entries
