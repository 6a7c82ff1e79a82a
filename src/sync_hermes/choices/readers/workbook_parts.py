"""A workbook's archive, which weighs each part before openpyxl builds a tree of it.

Rows and shared texts are let go one by one. All else stays in memory, at 25 times its size.
"""

import zipfile
from contextlib import suppress
from typing import IO, Any
from xml.parsers import expat

from sync_hermes.choices.readers.limits import (
    MAX_GRID_ROWS,
    MAX_XML_HELD,
    MAX_XML_IN_A_ROW,
    past_limit,
)

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LET_GO = frozenset({f"{_MAIN} row", f"{_MAIN} si"})
_FIX = "Save the sheet as CSV."


class WeighedArchive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._weighed: set[object] = set()

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        self._weigh(name, let_go=frozenset())
        with super().open(name) as part:
            return part.read()

    def open(self, name: str | zipfile.ZipInfo, *rest: Any, **named: Any) -> IO[bytes]:
        if name not in self._weighed:
            self._weigh(name, _LET_GO)
            self._weighed.add(name)
        return super().open(name, *rest, **named)

    def _weigh(self, name: str | zipfile.ZipInfo, let_go: frozenset[str]) -> None:
        scale, parser = _Scale(let_go), expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = scale.start, scale.end
        # Damage is for openpyxl to find, in the parts that it needs.
        with super().open(name) as part, suppress(expat.ExpatError):
            parser.ParseFile(part)


class _Scale:
    def __init__(self, let_go: frozenset[str]) -> None:
        self._let_go = let_go
        self._held = self._rows = self._in_row = self._open_rows = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in self._let_go:
            self._open_rows += 1
            self._rows += 1
            if self._rows > MAX_GRID_ROWS:
                raise past_limit(MAX_GRID_ROWS, "rows or different texts")
        if self._open_rows:
            self._in_row += 1 + len(attributes)
            if self._in_row > MAX_XML_IN_A_ROW:
                raise past_limit(MAX_XML_IN_A_ROW, "XML tags and attributes in a row", _FIX)
        else:
            self._held += 1 + len(attributes)
            if self._held > MAX_XML_HELD:
                raise past_limit(MAX_XML_HELD, "XML tags and attributes outside rows", _FIX)

    def end(self, tag: str) -> None:
        if tag in self._let_go:
            self._open_rows -= 1
            self._in_row *= bool(self._open_rows)
