"""Finds names that may be other spellings of one another, in time linear in the number of names."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sync_hermes.core.text import fold, without_accents

# Numbered ids and addresses differ by one character on purpose.
_ID_OR_ADDRESS = re.compile(r"\d|.@|\.eth$")
_SEPARATOR = re.compile(r"[\s.,_'’@()-]+")
_LONGEST = 60
_MOST_OFFERED = 3


class _Keys(NamedTuple):
    """Two names are alike if a `whole` key of one is any key of the other."""

    whole: set[str]
    shortened: set[str]


def find_lookalikes(new: Collection[str], known: Iterable[str]) -> dict[str, list[str]]:
    """Maps each new name to the names that it may be a spelling of, the closest first.

    Those are known names, or an earlier new name that has the very same letters.
    """
    words = {name: parts for name in new if (parts := _words(name))}
    if not words:
        return {}
    by_whole: dict[str, list[str]] = {}
    by_shortened: dict[str, list[str]] = {}
    by_letters: dict[str, list[str]] = {}
    for name in sorted(known):
        if parts := _words(name):
            keys = _keys(parts)
            _index(by_letters, _letters(parts), name)
            _index(by_whole, keys.whole, name)
            _index(by_shortened, keys.shortened, name)

    found = {}
    for name, parts in words.items():
        alike = _looked_up(by_letters, _letters(parts))
        if by_whole:
            keys = _keys(parts)
            alike += _looked_up(by_whole, keys.whole | keys.shortened)
            alike += _looked_up(by_shortened, keys.whole)
        if alike:
            found[name] = list(dict.fromkeys(alike))[:_MOST_OFFERED]
        else:
            _index(by_letters, _letters(parts), name)
    return found


def _words(name: str) -> list[str]:
    if len(name) > _LONGEST or _ID_OR_ADDRESS.search(name):
        return []
    return [word for word in _SEPARATOR.split(without_accents(fold(name))) if word]


def _letters(words: list[str]) -> set[str]:
    """The name without accents, spaces or punctuation, and with its words in any order."""
    return {"".join(words), "".join(sorted(words))}


def _keys(words: list[str]) -> _Keys:
    whole, shortened, joined = _letters(words), set[str](), "".join(words)
    # A lone letter is an initial or a label, as in "voter b", so another one is no slip.
    if min(map(len, words)) > 1:
        shortened.update(_slips(joined))
        # Short names often differ by one letter, as Mara and Sara do.
        if len(joined) >= 6:
            whole.update(f"{joined[:at]}?{joined[at + 1 :]}" for at in range(len(joined)))
    if len(words) > 1:
        first, last = words[0], words[-1]
        shortened.update((first, last, first + last, first[0] + last, first + last[0]))
    return _Keys(whole, shortened)


def _slips(letters: str) -> Iterator[str]:
    """Yields the name with one letter left out, or with two neighbours swapped."""
    for at in range(len(letters) if len(letters) >= 4 else 0):
        yield letters[:at] + letters[at + 1 :]
        yield letters[:at] + letters[at : at + 2][::-1] + letters[at + 2 :]


def _index(index: dict[str, list[str]], keys: set[str], name: str) -> None:
    for key in keys:
        if len(names := index.setdefault(key, [])) < _MOST_OFFERED:
            names.append(name)


def _looked_up(index: dict[str, list[str]], keys: set[str]) -> list[str]:
    return sorted(name for key in keys & index.keys() for name in index[key])
