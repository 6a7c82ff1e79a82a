"""Choices as people keep them, read into rows of the choice table.

Each format becomes a grid of cells. The grid's header tells its layout, a table or a form; the
layout turns cells into records; and `validation` makes each record a `ChoiceRow` or a `BadRow`.
"""

from sync_hermes.choices.readers.models import Reading, ReadOptions
from sync_hermes.choices.readers.sources import read_bytes, read_path, read_records

__all__ = ["ReadOptions", "Reading", "read_bytes", "read_path", "read_records"]
