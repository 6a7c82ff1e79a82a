"""One submitted contract, as a folder. Its files say how it stands, and no process has to."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sync_hermes.core.errors import NotFound
from sync_hermes.core.files import read_text
from sync_hermes.delegation.terms.contract import MOST_MEGABYTES, TASK_ID, Contract
from sync_hermes.delegation.terms.statuses import Status
from sync_hermes.delegation.worker.places import Places, try_lock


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
            raise NotFound(f"{places.policy.name} has no task {task_id}.")
        return task

    @cached_property
    def contract(self) -> Contract:
        return Contract.read(read_text(self.folder / "contract.json", MOST_MEGABYTES))

    @cached_property
    def admitted(self) -> dict[str, Any]:
        """When, by which receipt, and the mark of its processes."""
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
        """Outlives the folder, so that an id which ran or was canceled is never admitted again."""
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
        """On disk before the call goes ahead, so that a killed worker still knows what it did."""
        with (self.folder / "log.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps({"at": now(), **entry}) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def logged(self) -> list[dict[str, Any]]:
        entries = []
        with suppress(FileNotFoundError), (self.folder / "log.jsonl").open("rb") as file:
            for line in file:
                with suppress(ValueError):  # One that a kill cut short.
                    entries.append(json.loads(line))
        return entries
