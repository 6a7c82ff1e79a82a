"""Each rule, who holds it, and how. One that cannot be enforced is called advice, with the reason."""

from enum import Enum, auto
from typing import NamedTuple


class By(Enum):
    HERMES = auto()
    US = auto()
    ADVICE = auto()


class Entry(NamedTuple):
    name: str
    by: By
    how: str
    switch: str | None = None  # In `rules.yaml`, if it is not the name.
    also: tuple[str, ...] = ()  # Other settings that it goes by, or the start of their names.

    @property
    def switches(self) -> tuple[str, ...]:
        return (self.switch or self.name,)


CATALOGUE: tuple[Entry, ...] = ()
