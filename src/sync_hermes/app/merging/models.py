"""The state of a running merge, and the type of a merge policy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Column

from sync_hermes.access.call import Call
from sync_hermes.api.merging import Merged
from sync_hermes.core.named import Named
from sync_hermes.people.choices.models import Change


@dataclass
class Merge:
    call: Call
    old: Named
    into: Named
    keep_keys: bool
    reply: Merged  # Each policy adds what the caller should know.
    changes: dict[Named, Change] = field(default_factory=dict)  # By team, for the learner.

    @property
    def ids(self) -> tuple[int, int]:
        return self.old.id, self.into.id


# Handles the rows that refer to the old person in one column.
Policy = Callable[[Merge, Column[Any]], None]
