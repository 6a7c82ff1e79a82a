"""Finds what looks like a credential. docs/reference/rules.md says what it misses."""

from collections.abc import Iterable, Iterator, Sequence

from . import by_context, formats
from .finding import Finding
from .known_values import EnvSecret

_MARK = "[redacted]"


def findings(text: str, known: Sequence[EnvSecret] = ()) -> Iterator[Finding]:
    """Yields findings, the most certain kinds first. They may overlap."""
    for secret in known:
        yield from secret.found_in(text)
    yield from formats.found_in(text)
    yield from formats.masked_by_hermes(text)
    yield from by_context.found_in(text)


def redacted(text: str, known: Sequence[EnvSecret] = ()) -> str:
    return replaced(text, findings(text, known), _MARK)


def replaced(text: str, found: Iterable[Finding], mark: str) -> str:
    """Replaces each finding with `mark`. Overlapping findings get one mark."""
    pieces: list[str] = []
    done = 0
    for start, end, _ in sorted(found):
        if start >= done:
            pieces += (text[done:start], mark)
        done = max(done, end)
    return "".join([*pieces, text[done:]])
