"""A zip archive that checks each XML part against the limits before openpyxl parses it.

openpyxl streams rows and shared strings. All other XML stays in memory, at 25 times its size.
"""

import zipfile
from contextlib import suppress
from typing import IO, Any
from xml.parsers import expat

from sync_hermes.core.grids.limits import Limits
from sync_hermes.core.input_files import past_limit
from sync_hermes.core.xml_limits import check_xml

_MAX_XML_IN_A_ROW = 200_000
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_STREAMED = frozenset({f"{_MAIN} row", f"{_MAIN} si"})
_FIX = "Save the sheet as CSV."


class LimitedArchive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        super().__init__(file)
        self._limits = limits
        self._checked: set[object] = set()

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        self._check_limits(name, streamed=frozenset())
        with super().open(name) as part:
            return part.read()

    def open(self, name: str | zipfile.ZipInfo, *rest: Any, **named: Any) -> IO[bytes]:
        if name not in self._checked:
            self._check_limits(name, _STREAMED)
            self._checked.add(name)
        return super().open(name, *rest, **named)

    def _check_limits(self, name: str | zipfile.ZipInfo, streamed: frozenset[str]) -> None:
        with super().open(name) as part:
            check_xml(part)
        counter = _XmlCounter(streamed, self._limits)
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = counter.start, counter.end
        # Ignore malformed XML here. openpyxl reports it, if it needs the part.
        with super().open(name) as part, suppress(expat.ExpatError):
            parser.ParseFile(part)


class _XmlCounter:
    def __init__(self, streamed: frozenset[str], limits: Limits) -> None:
        self._streamed, self._limits = streamed, limits
        self._held = self._rows = self._in_row = self._open_rows = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in self._streamed:
            self._open_rows += 1
            self._rows += 1
            if self._rows > self._limits.rows:
                raise past_limit(self._limits.rows, "rows or different texts")
        if self._open_rows:
            self._in_row += 1 + len(attributes)
            if self._in_row > _MAX_XML_IN_A_ROW:
                raise past_limit(_MAX_XML_IN_A_ROW, "XML tags and attributes in a row", _FIX)
        else:
            self._held += 1 + len(attributes)
            if self._held > self._limits.xml_held:
                raise past_limit(
                    self._limits.xml_held, "XML tags and attributes outside rows", _FIX
                )

    def end(self, tag: str) -> None:
        if tag in self._streamed:
            self._open_rows -= 1
            if not self._open_rows:
                self._in_row = 0
