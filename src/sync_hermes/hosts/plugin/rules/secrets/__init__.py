"""Finds what looks like a credential. A net, not a proof: docs/token-gate.md says how fine."""

from collections.abc import Iterator, Sequence

from . import formats, settings
from .env_file import EnvSecret
from .finding import Finding

_MARK = "[redacted]"


def findings(text: str, known: Sequence[EnvSecret] = ()) -> Iterator[Finding]:
    """The surest kinds first. Two may overlap."""
    for secret in known:
        yield from secret.found_in(text)
    yield from formats.found_in(text)
    yield from settings.found_in(text)


def redacted(text: str, known: Sequence[EnvSecret] = ()) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, _ in sorted(findings(text, known)):
        if start >= done:
            pieces += (text[done:start], _MARK)
        done = max(done, end)
    return "".join([*pieces, text[done:]])
