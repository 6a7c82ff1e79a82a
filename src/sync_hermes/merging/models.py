"""A merge while it is under way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Column

from sync_hermes.access.call import Call
from sync_hermes.api.merging import Merged
from sync_hermes.choices.models import Change
from sync_hermes.core.named import Named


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


# What becomes of the rows that name the old handle in that column.
Policy = Callable[[Merge, Column[Any]], None]
