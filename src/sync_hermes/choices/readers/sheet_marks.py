"""What openpyxl leaves out when it streams a sheet: merged ranges, and which cells are formulas."""

from typing import IO
from xml.parsers import expat

from sync_hermes.choices.readers.limits import MAX_CELLS, past_limit


class SheetMarks:
    """Read from a sheet's XML in one pass. Rows and columns count from 1."""

    def __init__(self, source: IO[bytes]) -> None:
        self.formulas: set[str] = set()
        # By first row: the column and last row of each range that is merged downwards.
        self.merged: dict[int, list[tuple[int, int]]] = {}
        self._cell: dict[str, str] = {}
        self._merged_cells = 0

        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.ParseFile(source)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._cell = attributes
            # A formula whose result is text may rightly be empty.
            case "f" if self._cell.get("t") != "str":
                self.formulas.add(self._cell.get("r", ""))
            case "mergeCell":
                self._merge(attributes["ref"])

    def _merge(self, reference: str) -> None:
        from openpyxl.utils import range_boundaries

        column, first, _, last = range_boundaries(reference)
        if column and first and last and last > first:
            self.merged.setdefault(first, []).append((column, last))
            self._merged_cells += last - first
        if self._merged_cells > MAX_CELLS:
            raise past_limit(MAX_CELLS, "merged cells")


def _refuse_doctype(*_: object) -> None:
    raise ValueError("a sheet declares no entities")
