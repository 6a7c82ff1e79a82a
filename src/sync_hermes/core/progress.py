"""How long work reports on itself, without knowing who watches."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None, /) -> None:
        """`done` of `total` steps of `stage` are finished. `total` is None when unknown."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""
