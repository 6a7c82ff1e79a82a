"""The result type of every credential detector."""

from typing import NamedTuple


class Finding(NamedTuple):
    """Where a credential lies in a text. It does not hold the value, and so cannot leak it."""

    start: int
    end: int
    kind: str  # Such as "a GitHub token".
