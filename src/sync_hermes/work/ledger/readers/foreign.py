"""Collects and validates the tasks read from another tracker's file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from sync_hermes.api.choice_table import BadRow
from sync_hermes.api.fields import explain
from sync_hermes.api.ledger.importing import MAX_TASKS, ForeignTask
from sync_hermes.api.ledger.models import State
from sync_hermes.core.errors import TooLarge
from sync_hermes.core.text import shorten


@dataclass
class Export:
    source: str
    tasks: list[ForeignTask] = field(default_factory=list)
    bad_rows: list[BadRow] = field(default_factory=list)
    unknown_statuses: set[str] = field(default_factory=set)

    def add(self, line: int, fields: dict[str, Any], states: dict[str, State]) -> None:
        """Adds one task. An unknown status makes it blocked, so that no worker claims it."""
        if len(self.tasks) + len(self.bad_rows) >= MAX_TASKS:
            raise TooLarge(f"It holds over {MAX_TASKS:,} tasks. Export fewer at a time.")
        given = {name: value for name, value in fields.items() if value not in (None, "")}
        status = str(given.get("status", "open")).strip().lower()
        if status not in states:
            self.unknown_statuses.add(shorten(status))
        try:
            state = states.get(status, State.BLOCKED)
            self.tasks.append(
                ForeignTask.model_validate(given | {"status": status, "state": state})
            )
        except ValidationError as error:
            self.refuse(line, explain(error))

    def refuse(self, line: int, cause: str) -> None:
        self.bad_rows.append(BadRow(line=line, cause=cause))

    @property
    def notes(self) -> Iterable[str]:
        if self.unknown_statuses:
            named = ", ".join(sorted(self.unknown_statuses)[:10])
            yield f"Tasks with a status that we do not know ({named}) come in as blocked."
