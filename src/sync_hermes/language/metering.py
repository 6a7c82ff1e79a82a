"""Counts what the LLM client uses, for whichever call of the service is under way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Use:
    model: str
    tokens_in: int
    tokens_out: int
    usd: float | None  # Where the endpoint says, as OpenRouter does.


_uses: ContextVar[list[Use]] = ContextVar("uses")


@contextmanager
def meter() -> Iterator[list[Use]]:
    token = _uses.set([])
    try:
        yield _uses.get()
    finally:
        _uses.reset(token)


def note(model: str, usage: Any) -> None:
    """Of a completion's `usage`, which an endpoint may leave out, or fill with anything."""

    def told(name: str) -> float | None:
        value = getattr(usage, name, None)
        return value if isinstance(value, int | float) and 0 <= value < 1e12 else None

    tokens = int(told("prompt_tokens") or 0), int(told("completion_tokens") or 0)
    if any(tokens):
        _uses.get([]).append(Use(model, *tokens, told("cost")))
