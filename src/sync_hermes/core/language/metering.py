"""Counts the LLM tokens and cost of the service call that is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    model: str
    tokens_in: int
    tokens_out: int
    usd: float | None  # Only if the endpoint reports it, as OpenRouter does.


_uses: ContextVar[list[Usage]] = ContextVar("uses")


@contextmanager
def meter() -> Iterator[list[Usage]]:
    token = _uses.set([])
    try:
        yield _uses.get()
    finally:
        _uses.reset(token)


def record_usage(model: str, usage: Any) -> None:
    """Records a completion's `usage`, which an endpoint may omit or fill with invalid values."""

    def told(name: str) -> float | None:
        value = getattr(usage, name, None)
        return value if isinstance(value, int | float) and 0 <= value < 1e12 else None

    tokens = int(told("prompt_tokens") or 0), int(told("completion_tokens") or 0)
    if any(tokens):
        _uses.get([]).append(Usage(model, *tokens, told("cost")))
