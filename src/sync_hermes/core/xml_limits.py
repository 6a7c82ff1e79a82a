"""Checks the XML of a workbook or a Word file against size limits, before it is parsed.

A parser keeps every open tag and every distinct name in memory, and buffers a whole tag at a time.
"""

from contextlib import suppress
from typing import IO
from xml.parsers import expat

from sync_hermes.core.input_files import past_limit

_MAX_DEPTH = 200
_MAX_NAMES = 2_000
_MAX_NAMESPACES = 100
_MAX_NAME_LENGTH = 300
_MAX_RUN = 1_000_000
_PART = 1 << 14
_FIX = "Save it as CSV or plain text."


def check_xml(source: IO[bytes]) -> None:
    """Raises if the XML exceeds a limit. Malformed XML is left for the real parser to report."""
    markup, parser = _Markup(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = markup.start, markup.end
    parser.StartDoctypeDeclHandler = _refuse_doctype
    read = 0
    with suppress(expat.ExpatError):
        while part := source.read(_PART):
            tags = markup.tags
            parser.Parse(part)
            read = read + len(part) if markup.tags == tags else 0
            _check(read, _MAX_RUN, "bytes in one XML tag or text")


class _Markup:
    def __init__(self) -> None:
        self.tags = self._depth = 0
        self._names: set[str] = set()
        self._namespaces: set[str] = set()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tags += 1
        self._depth += 1
        _check(self._depth, _MAX_DEPTH, "levels of XML tags")
        self._note(self._names, tag, _MAX_NAMES)
        for name, value in attributes.items():
            self._note(self._names, name, _MAX_NAMES)
            if name.startswith("xmlns"):
                self._note(self._namespaces, value, _MAX_NAMESPACES)

    def end(self, _: str) -> None:
        self._depth -= 1

    def _note(self, seen: set[str], name: str, most: int) -> None:
        if name not in seen:
            seen.add(name)
            _check(len(seen), most, "different XML names")
            _check(len(name), _MAX_NAME_LENGTH, "characters in an XML name")


def _check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise past_limit(limit, unit, _FIX)


def _refuse_doctype(*_: object) -> None:
    raise ValueError("an Office file declares no entities")
