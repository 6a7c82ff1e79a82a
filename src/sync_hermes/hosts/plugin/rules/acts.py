"""What a call does beyond this machine: it writes somewhere, or it reads from there."""

from typing import NamedTuple


class Write(NamedTuple):
    what: str  # In a few words, none of them a secret.
    how: str  # To verify it.
    signs: frozenset[str] = frozenset()  # A read that shares one concerns it.
    url: str = ""
    method: str = ""  # Of HTTP.
    is_deploy: bool = False


class Read(NamedTuple):
    signs: frozenset[str] = frozenset()
    urls: tuple[str, ...] = ()


Act = Write | Read
