"""Remembers the mail that a run read, and finds it again where the answer quotes it.

A summary in other words passes, as it is meant to.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sync_hermes.core.text import printable

_MARK = "[mail body withheld]"
_QUOTE = 5  # Words in a row.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # In these scripts each sign is a word.
_LETTERS = rf"[^\W{_UNSPACED}]+"
# The n of a `\n`, as in a quote within JSON, does not belong to the next word.
_WORD = re.compile(rf"[{_UNSPACED}]|(?!(?<=\\)[nrt]){_LETTERS}(?:[-'’.@/]{_LETTERS})*")
# One word that tells all by itself: a code, a reference, a link's token.
_TELLING = re.compile(r"\d{6,}|(?=.*\d)(?=.*[^\W\d]).{8,}|(?!.*@).{20,}")
_HEADERS = re.compile(r"^(?:From|Subject|To): .*\n(?:\S[^\n]*\n|[ \t]+\S[^\n]*\n){0,200}\n", re.M)
_OF_A_BODY = re.compile(r"body|snippet|preview|description|text|html|content|parts|raw", re.I)
_OF_A_HEADER = re.compile(r"subject|summary|title|from|to|date", re.I)
_HEADER = re.compile(r"^[\w-]+: .*", re.M)
_JSON_TEXT = re.compile(r'"([\w-]{1,40})":\s*"((?:[^"\\\n]|\\.)*)')


class MailBodies:
    def __init__(self) -> None:
        self._quotes: set[tuple[str, ...]] = set()

    def learn(self, output: str, shows_mail: str | None) -> None:
        """`shows_mail` is `listing` or `message`, where the gate knows that."""
        for body in _bodies_in(output.replace("\r\n", "\n"), shows_mail):
            words = _words(body := printable(body))
            self._quotes.update((word,) for word in words if _TELLING.fullmatch(word))
            self._quotes.update(zip(*(words[n:] for n in range(_QUOTE)), strict=False))
            self._quotes.update(  # A short line is quoted when it is there whole.
                line for line in map(_words, body.splitlines()) if 2 < len(line) < _QUOTE
            )
            if 0 < len(words) < _QUOTE and len("".join(words)) >= 10:
                self._quotes.add(words)

    def withheld(self, text: str) -> str:
        if not self._quotes:
            return text
        found, words = list(_WORD.finditer(text)), _words(text)
        quoted = {
            index
            for start in range(len(words))
            for end in range(start + 1, min(start + _QUOTE, len(words)) + 1)
            if words[start:end] in self._quotes
            for index in range(start, end)
        }
        pieces, done = [], 0
        for index in sorted(quoted):
            if index - 1 not in quoted:
                pieces += [text[done : found[index].start()], _MARK]
            done = found[index].end()
        return "".join([*pieces, text[done:]])


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _bodies_in(output: str, shows_mail: str | None) -> list[str]:
    bodies: list[str] = []
    if shows_mail:
        with suppress(RecursionError, ValueError):
            parsed = json.loads(output)
            if not isinstance(parsed, str):
                named = list(_texts_of(parsed, is_body=False))
                return named or list(_sentences_of(parsed) if shows_mail == "message" else ())
            output = parsed
        bodies += _in_broken_json(output)
    if headers := _HEADERS.search(output):
        bodies.append(output[headers.end() :])
        # They may be those of a forwarded message, beneath the sender's own words.
        own, _, last = output[: headers.start()].rpartition("\n\n")
        output = f"{own}\n{_HEADER.sub('', last)}"
    return [*bodies, output] if shows_mail == "message" else bodies


def _in_broken_json(output: str) -> Iterator[str]:
    """A warning may stand before it, and Hermes cuts the middle out of a long one."""
    for name, written in _JSON_TEXT.findall(output):
        if _OF_A_BODY.search(name):
            try:
                yield json.loads(f'"{written}"')
            except ValueError:
                yield written


def _sentences_of(value: Any) -> Iterator[str]:
    """For a program that has a name of its own for the body."""
    if isinstance(value, dict):
        value = [item for name, item in value.items() if not _OF_A_HEADER.fullmatch(name)]
    if isinstance(value, list):
        for item in value:
            yield from _sentences_of(item)
    elif isinstance(value, str) and len(_words(value)) >= _QUOTE:
        yield value


def _texts_of(value: Any, *, is_body: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _texts_of(item, is_body=is_body or bool(_OF_A_BODY.search(name)))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_of(item, is_body=is_body)
    elif is_body and isinstance(value, str):
        yield value
