"""Remembers the mail that a run read, and removes quotations of it from the answer.

A summary in other words passes on purpose.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sync_hermes.core.text import printable

_MARK = "[mail body withheld]"
_QUOTE = 5  # This many words in a row count as a quotation.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # In these scripts each character is a word.
_LETTERS = rf"[^\W{_UNSPACED}]+"
# The n of a `\n`, as in a quote within JSON, does not belong to the next word.
_WORD = re.compile(rf"[{_UNSPACED}]|(?!(?<=\\)[nrt]){_LETTERS}(?:[-'’.@/]{_LETTERS})*")
# A single word that is sensitive by itself: a code, a reference or a link's token.
_SENSITIVE_WORD = re.compile(r"\d{6,}|(?=.*\d)(?=.*[^\W\d]).{8,}|(?!.*@).{20,}")
_HEADERS = re.compile(r"^(?:From|Subject|To): .*\n(?:\S[^\n]*\n|[ \t]+\S[^\n]*\n){0,200}\n", re.M)
_OF_A_BODY = re.compile(r"body|snippet|preview|description|text|html|content|parts|raw", re.I)
_OF_A_HEADER = re.compile(r"subject|summary|title|from|to|date", re.I)
_HEADER = re.compile(r"^[\w-]+: .*", re.M)
_JSON_TEXT = re.compile(r'"([\w-]{1,40})":\s*"((?:[^"\\\n]|\\.)*)')


class MailBodies:
    def __init__(self) -> None:
        self._quotes: set[tuple[str, ...]] = set()

    def learn(self, output: str, shows_mail: str | None) -> None:
        """Remembers the mail in a tool's output. `shows_mail` is `listing`, `message` or None."""
        for body in _bodies_in(output.replace("\r\n", "\n"), shows_mail):
            words = _words(body := printable(body))
            self._quotes.update((word,) for word in words if _SENSITIVE_WORD.fullmatch(word))
            self._quotes.update(zip(*(words[n:] for n in range(_QUOTE)), strict=False))
            self._quotes.update(  # A short line counts only if it is quoted whole.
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
        # The headers may be a forwarded message's, below the sender's own text.
        own, _, last = output[: headers.start()].rpartition("\n\n")
        output = f"{own}\n{_HEADER.sub('', last)}"
    return [*bodies, output] if shows_mail == "message" else bodies


def _in_broken_json(output: str) -> Iterator[str]:
    """Finds bodies in invalid JSON: a warning may precede it, or Hermes may cut out its middle."""
    for name, written in _JSON_TEXT.findall(output):
        if _OF_A_BODY.search(name):
            try:
                yield json.loads(f'"{written}"')
            except ValueError:
                yield written


def _sentences_of(value: Any) -> Iterator[str]:
    """Yields long strings outside headers, for a program whose body field has an unknown name."""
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
