"""Matches a speaker's name to a team member. An ambiguous name matches nobody."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from sync_hermes.core.named import Named
from sync_hermes.core.text import fold

_AFFILIATION = re.compile(r"\([^()]*\)|\[[^][]*]|\s[|@–—-]\s.*|\|.*")
_LABEL = re.compile(r"(unknown )?speaker[ _]?\w{0,3}|unknown|me|them|guest|host|participant ?\d*")


def is_label(name: str) -> bool:
    """Whether this is a placeholder such as "Speaker 1", who is someone else in each meeting."""
    return bool(_LABEL.fullmatch(fold(name)))


def _words(name: str) -> tuple[str, ...]:
    """Normalizes a name, so that `Lind, Mara (Sales)` and `mara.lind` give the same words."""
    last, comma, first = _AFFILIATION.sub("", name).partition(",")
    plain = unicodedata.normalize("NFKD", fold(f"{first} {last}" if comma else last))
    return tuple(re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c))))


def likely_handles(name: str, address: str | None) -> set[str]:
    """Guesses a speaker's handles. Those of erased people can be tested, but not listed."""
    found = {address} if address else set()
    if is_label(name):
        return found
    words = _words(name)
    return found | {name} | {joint.join(words) for joint in " ._-" if len(words) > 1}


class SpeakerMatcher:
    def __init__(self, members: Iterable[Named], aliases: Iterable[tuple[str, Named]]) -> None:
        self._members = list(members)
        self._exact = {fold(one.handle): one for one in self._members}
        self._by_words: dict[tuple[str, ...], set[Named]] = defaultdict(set)
        for one in self._members:
            self._by_words[_words(one.handle.partition("@")[0])].add(one)
        for alias, one in aliases:
            self._exact[fold(alias)] = one
            if "@" not in alias:
                self._by_words[_words(alias)].add(one)

    def match(self, name: str, address: str | None = None) -> Named | None:
        if address and (found := self._exact.get(fold(address))):
            return found
        if is_label(name):
            return None
        if found := self._exact.get(fold(name)):
            return found
        words = _words(name)
        alike = self._by_words.get(words, set())
        # A single name, as in `Sam (Acme)`, could be a different Sam.
        return next(iter(alike)) if len(alike) == 1 and len(words) > 1 else None

    def suggestions(self, name: str, address: str | None = None) -> list[str]:
        words = {*_words(name), *_words((address or "").partition("@")[0])}
        near = (one for key, found in self._by_words.items() if words & {*key} for one in found)
        return sorted({one.handle for one in near})[:5]
