"""Writes CSV in which no cell can run as a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sync_hermes.core.text import one_line

# A spreadsheet may also split a cell at a semicolon, and then runs what follows.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


def safe_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    guarded = lru_cache(maxsize=1_000)(_guarded)  # Most cells of a long file repeat.
    writer.writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)
    return file.getvalue()


def _guarded(cell: str) -> str:
    return _FORMULA.sub(r"\1'", one_line(cell))
