"""The callback by which long-running work reports its progress."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None, /) -> None:
        """`done` of `total` steps of `stage` are finished. `total` is None when unknown."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Ignores progress reports."""
